from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import polars as pl
import pytest
from starlette.testclient import TestClient

from graphstore.catalog.tables import EVENTS
from topictide import Workspace
from topictide.explorer.app import create_app

MARKUP = "<img src=x onerror=\"document.title='run'\"></script><b>bold</b>"
START = datetime(2024, 3, 1, 9, tzinfo=UTC)
SUBJECTS = ("harbour ferry captain anchor storm sailor", "apple @orchardkeeper cider harvest ladder basket")


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """Invented tweets with markup in texts, names and an event, a mention among the words, and a gap."""
    rows = []
    for hour in (0, 1, 2, 6, 7):
        for number in range(60):
            words = SUBJECTS[number % 2].split()
            text = " ".join(word for place, word in enumerate(words) if place != 1 + number // 2 % 5)
            author = f'<i>"writer{number % 12}"</i>'
            said = f"{text} {MARKUP}" if number < 2 else f"{text} note{number}"
            rows.append((START + timedelta(hours=hour, minutes=number), author, said))
    with Workspace(tmp_path_factory.mktemp("awkward")) as workspace:
        tweets = pl.DataFrame(rows, ["time", "author", "text"], orient="row")
        workspace.run(tweets, slot="1h", tz="Asia/Tokyo", lang="en", jobs=1)
        workspace.catalog.put(EVENTS, [{"time": START + timedelta(hours=1), "text": MARKUP}])
        yield workspace


@pytest.fixture(scope="session")
def client():
    def connect(workspace, token=None, base="http://localhost"):
        return TestClient(create_app(workspace, token), base_url=base)

    return connect


@pytest.fixture(scope="session")
def tour():
    """Gives an address of each view, around a workspace's main lineage."""

    def addresses(workspace):
        lineage = workspace.lineages().sort("tweets")["lineage"][-1]
        topic = workspace.topics(lineage=lineage).row(1, named=True)
        word = quote(topic["words"][0])
        author = quote(workspace.show(topic["topic"])["authors"]["author"][0])
        return [
            "/",
            f"/?since={topic['slot']:%Y%m%dT%H%M}",
            "/topics",
            "/hierarchy",
            f"/lineage?id={lineage}",
            f"/topic?id={topic['topic']}",
            f"/word?word={word}",
            f"/author?author={author}",
            f"/graph?n0=topic:{topic['topic']}&n1=word:{word}&n2=author:{author}",
        ]

    return addresses
