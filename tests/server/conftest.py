import pytest

from topictide import Workspace
from topictide.demo import story


@pytest.fixture(scope="session")
def posts():
    """A few hundred invented tweets, which fill six slots of two hours."""
    return story("en", tweets=400).tweets.drop("story")


@pytest.fixture
def on_servers(servers, tmp_path):
    with Workspace(tmp_path / "on-servers").init(graph=servers.graph, catalog=servers.catalog) as workspace:
        yield workspace


@pytest.fixture
def embedded(tmp_path):
    with Workspace(tmp_path / "embedded") as workspace:
        yield workspace
