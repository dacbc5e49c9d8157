import pytest

from topictide import Workspace
from topictide.demo import story


@pytest.fixture
def fresh(tmp_path):
    """Gives workspaces in new folders."""
    made = []

    def make():
        made.append(Workspace(tmp_path / f"workspace {len(made)} [é]"))
        return made[-1]

    yield make
    for workspace in made:
        workspace.close()


@pytest.fixture(scope="session")
def told():
    """A short story's tweets, with their true `story`."""
    return story("en", 1, 1500).tweets
