"""The local Neo4j of an embedded workspace. Each load costs two JVMs, so one test follows its whole life."""

import hashlib
import json
import os
import runpy
import socket
import stat
import threading
from contextlib import closing
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import PurePosixPath

import polars as pl
import psutil
import pytest

from graphstore.embedded import EmbeddedStore
from graphstore.mirror import jars
from graphstore.mirror.bulk import ImportFiles
from graphstore.mirror.inventory import published
from graphstore.mirror.server import LocalServer, find_java
from graphstore.schema.corpus import TWEET
from graphstore.store import Part
from tests.graphstore.rows import FIRST, SECOND, THIRD, frame
from tests.server.comparing import assert_mirrored
from tests.servers import SCRIPT, unavailable
from topictide import StoreError, TopictideError, Workspace
from topictide.core.config import MIRROR_FOLDER
from topictide.demo import story

TEXTS = [
    "",
    "'}) DETACH DELETE n //",
    'a"b\\c\n\t\x00',
    "地震🌊",
    " a\\",
    "x" * 100_000,
    None,
    "\r",
    '""',
    "a\r\nb",
]
LISTS = [[], None, ["a,b", "地震"], ["a", ""], ["", "a"], [" a ", '"'], ["", ""], ["a\nb"], ["\\"], [" "]]
ODD = {
    "id": ["a", "b", "c"],
    "words": [[""], ["a\x1fb"], []],
    "source_id": ["own", "twice", "twice"],
    "reply_to": ["twice", "own", "0"],
}
SECRET = "zanzibarquokka"


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    try:
        find_java()
    except StoreError as error:
        unavailable(str(error))
    monkeypatch.setenv("JDK_JAVA_OPTIONS", runpy.run_path(SCRIPT)["BRIEF_JAVA"])
    with Workspace(tmp_path / "a folder").init() as opened:
        yield opened
        opened.neo4j_stop()


def files_holding(folder, text):
    return [path for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def test_the_mirror_follows_its_workspace(workspace, cli):
    tweets = story("en", tweets=400).tweets.drop("story")
    tweets[0, "text"] = f"{SECRET} is my word, #mine https://example.org/page"
    workspace.run(tweets[::2], slot="3h", jobs=1)
    workspace.store.write(
        [Part({TWEET: frame(TWEET, id=list("0123456789"), text=TEXTS, words=LISTS)}, FIRST)]
    )
    workspace.store.write([Part({TWEET: frame(TWEET, **ODD)}, SECOND)])
    folder = workspace.folder / MIRROR_FOLDER
    server = LocalServer(folder)

    started = json.loads(cli("neo4j", "start", "-w", workspace.folder, "--format", "json").stdout)
    assert started["running"] and started["current"] and started["url"] == server.url
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    listening = [own.laddr for own in server.process().net_connections() if own.status == psutil.CONN_LISTEN]
    assert [address.ip.removeprefix("::ffff:") for address in listening] == ["127.0.0.1"]
    assert_mirrored(workspace)
    with pytest.raises(TopictideError, match="only mirrors"):
        workspace.cypher("CREATE ()", write=True)

    # Changes reach it through transactions, though its server was killed.
    (marker := server.home / "not loaded anew").touch()
    server.kill()
    workspace.store.drop_slots([FIRST, SECOND])
    workspace.run(tweets, jobs=1)
    assert not workspace.neo4j_status().current
    assert workspace.cypher("RETURN COUNT { (:Tweet) } AS tweets").item() == len(tweets)
    assert_mirrored(workspace)
    assert marker.exists() and files_holding(folder, SECRET)

    workspace.erase(authors=tweets["author"][0], jobs=1)
    assert files_holding(workspace.folder, SECRET) == []
    assert sorted(path.name for path in folder.iterdir()) == ["lock", "password", "port", "started"]
    workspace.neo4j_stop()
    with pytest.raises(TopictideError, match="neo4j start"):
        workspace.cypher("RETURN 1")


def test_only_parts_that_csv_cannot_carry_are_left_to_transactions(tmp_path):
    with closing(EmbeddedStore(tmp_path / "store.sqlite")) as store:
        store.create()
        for lists, inexact in [(LISTS, 0), ([[""]], 1), ([["a\x1fb"]], 1)]:
            store.write(
                [Part({TWEET: frame(TWEET, id=list(map(str, range(len(lists)))), words=lists)}, THIRD)]
            )
            files = ImportFiles(store, tmp_path)
            files.write(published(store))
            assert files.inexact(published(store)).height == inexact


def test_export_writes_the_importers_files(demo_en, tmp_path):
    folder = demo_en.export("neo4j", tmp_path / "import")
    named = {line.rpartition("=")[2] for line in (folder / "import.args").read_text().splitlines()}
    assert {path.name for path in folder.glob("*.csv")} == {name for name in named if name.endswith(".csv")}
    assert pl.read_csv(folder / "nodes-Tweet.csv", infer_schema=False).height == sum(
        demo_en.slot_sizes().values()
    )
    assert "CREATE CONSTRAINT" in (folder / "finish.cypher").read_text()
    with pytest.raises(TopictideError, match="left as it is"):
        demo_en.export("neo4j", folder)
    with pytest.raises(TopictideError, match="--pseudonyms"):
        demo_en.export("neo4j", tmp_path / "private", pseudonyms=True)


@pytest.mark.skipif(os.name != "posix", reason="stands in for Java with a shell script")
def test_without_a_recent_java_the_message_names_the_fix(tmp_path, monkeypatch):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with Workspace(tmp_path / "workspace").init() as workspace:
        with pytest.raises(StoreError, match=r"none was found\.\nInstall Java"):
            workspace.neo4j_start()
        (tmp_path / "java").write_text("#!/bin/sh\necho 'java version \"1.8.0_392\"' >&2\n")
        (tmp_path / "java").chmod(0o755)
        with pytest.raises(StoreError, match=r"is 8\.\nInstall Java"):
            workspace.neo4j_start()


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """The one jar of a Maven repository of our own, which is all that is pinned."""
    path = PurePosixPath("org/example/thing/1.0/thing-1.0-linux.jar")
    (jar := tmp_path / "repository" / path).parent.mkdir(parents=True)
    jar.write_bytes(b"classes")
    monkeypatch.setattr(jars, "pinned", lambda: {path: hashlib.sha256(b"classes").hexdigest()})
    monkeypatch.setattr(jars, "user_cache_path", lambda name: tmp_path / "cache")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "repository")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv(jars.REPOSITORY, f"http://127.0.0.1:{server.server_port}")
        yield jar
        server.shutdown()


def test_jars_are_checked_and_fetched_once(repository, caplog):
    repository.write_bytes(b"others")
    with pytest.raises(StoreError, match="not the one that topictide expects"):
        jars.jar_folder()
    repository.write_bytes(b"classes")
    with caplog.at_level("INFO", "topictide"):
        assert (jars.jar_folder() / repository.name).read_bytes() == b"classes"
    assert f"Fetching Neo4j Community {jars.VERSION}" in caplog.text
    repository.unlink()
    assert list(jars.jar_folder().glob("*.jar"))


def test_without_a_network_the_message_names_the_fix(repository, monkeypatch):
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        monkeypatch.setenv(jars.REPOSITORY, f"http://127.0.0.1:{dead.getsockname()[1]}")
        with pytest.raises(StoreError, match="Check the network"):
            jars.jar_folder()


def test_the_pinned_jars_are_of_the_named_version():
    assert f"neo4j-{jars.VERSION}.jar" in {path.name for path in jars.pinned()}
