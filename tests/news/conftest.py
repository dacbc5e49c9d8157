import pytest

from tests.news.stories import THESAURUS, posts
from topictide import Workspace


@pytest.fixture(scope="session")
def skos(tmp_path_factory):
    path = tmp_path_factory.mktemp("skos") / "small.ttl"
    path.write_text(THESAURUS, encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def stored(tmp_path_factory):
    """The planted stories, not analysed. Tests must not change it."""
    with Workspace(tmp_path_factory.mktemp("stored")) as workspace:
        workspace.ingest(posts().drop("story"), slot="1d", lang="en", jobs=1)
        yield workspace


@pytest.fixture(scope="session")
def news(tmp_path_factory, skos):
    """The planted stories with three runs. Tests must not change it."""
    with Workspace(tmp_path_factory.mktemp("news")) as workspace:
        workspace.ingest(posts().drop("story"), slot="1d", lang="en", jobs=1)
        workspace.analyze("leaves", method="nmf", thesaurus=skos, units="leaves", jobs=1)
        workspace.analyze("mixed", method="nmf", thesaurus=skos, jobs=1)
        workspace.analyze("vectors", method="embedding", topics=5, jobs=1)
        yield workspace
