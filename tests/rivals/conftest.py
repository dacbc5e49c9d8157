import pytest

from benchmarks.two_camps import Scene, generate
from topictide import Workspace


@pytest.fixture
def analysed(tmp_path_factory):
    """Ingests posts into a new workspace with slots of an hour, and analyses them."""

    def analyse(posts, **settings):
        workspace = Workspace(tmp_path_factory.mktemp("rivals"))
        workspace.ingest(posts.select("id", "time", "author", "text"), slot="1h", jobs=1)
        workspace.analyze(jobs=1, **settings)
        return workspace

    return analyse


@pytest.fixture(scope="session")
def contested():
    """Three slots in which two camps share 75% of their words, beside three other stories."""
    return generate(Scene(0.75, slots=3, authors=80, others=3), seed=3)
