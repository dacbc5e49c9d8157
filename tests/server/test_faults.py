"""Servers that are down, refuse us, or die in the middle of a write."""

import os
import socket

import pytest

from graphstore.catalog import Catalog
from graphstore.neo4j import Neo4jStore
from graphstore.neo4j.writing import Writer
from tests.server.comparing import assert_same
from topictide import StoreError, TopictideError, Workspace

SECRET = "not-the-password"


@pytest.fixture
def dead_port():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_a_server_that_is_down_is_named_and_init_works_once_it_is_up(servers, dead_port, tmp_path):
    workspace = Workspace(tmp_path)
    with pytest.raises(StoreError, match="Check that Postgres is running"):
        workspace.init(graph=servers.graph, catalog=f"postgresql://topictide@127.0.0.1:{dead_port}/topictide")
    with pytest.raises(StoreError, match=f"Cannot reach Neo4j at bolt://127.0.0.1:{dead_port}"):
        workspace.init(graph=f"bolt://127.0.0.1:{dead_port}", catalog=servers.catalog)
    with workspace.init(graph=servers.graph, catalog=servers.catalog):
        assert workspace.cypher("RETURN 1 AS one")["one"].item() == 1


@pytest.mark.parametrize("variable", ["TOPICTIDE_GRAPH_PASSWORD", "TOPICTIDE_CATALOG_PASSWORD"])
def test_a_wrong_password_names_its_variable_and_is_not_shown(on_servers, cli, variable):
    done = cli("cypher", "RETURN 1", "-w", on_servers.folder, status=1, env=os.environ | {variable: SECRET})
    assert variable in done.stderr
    assert SECRET not in done.stderr
    files = b"".join(file.read_bytes() for file in on_servers.folder.rglob("*") if file.is_file())
    assert os.environ[variable].encode() not in files


@pytest.mark.parametrize("url", ["http://{}", f"bolt://neo4j:{SECRET}@{{}}", "bolt://{}x", "{}"])
def test_a_malformed_url_is_refused_unquoted(url, dead_port):
    with pytest.raises(StoreError, match="must look like") as raised:
        Neo4jStore(url.format(f"127.0.0.1:{dead_port}"), SECRET, "tests")
    assert SECRET not in str(raised.value)


def test_servers_of_another_workspace_are_refused(on_servers, servers, tmp_path):
    other = Workspace(tmp_path / "other")
    with pytest.raises(TopictideError, match=r"catalog .* belongs to another workspace"):
        other.init(graph=servers.graph, catalog=servers.catalog)
    servers.empty_catalog()
    with pytest.raises(StoreError, match=r"graph .* belongs to another workspace"):
        other.init(graph=servers.graph, catalog=servers.catalog)


@pytest.mark.parametrize(
    ("role", "message"), [("graph", "Lost the connection to Neo4j"), ("catalog", "Postgres is running")]
)
def test_a_restart_in_the_middle_of_a_write_is_mended_by_running_again(
    restartable_servers, on_servers, embedded, posts, monkeypatch, role, message
):
    # The server dies when a transaction has sent its rows and has yet to commit.
    owner, step = (Writer, "write") if role == "graph" else (Catalog, "put")
    original = getattr(owner, step)

    def dying(self, *arguments):
        if role == "graph":
            original(self, *arguments)
        elif arguments[0].name != "topictide_slots":
            return original(self, *arguments)
        monkeypatch.undo()
        restartable_servers.restart(role)
        return original(self, *arguments) if role == "catalog" else None

    on_servers.ingest(posts[:150], slot="2h", jobs=1)
    monkeypatch.setattr(owner, step, dying)
    with pytest.raises(StoreError, match=message):
        on_servers.ingest(posts, jobs=1)
    on_servers.ingest(posts, jobs=1)
    embedded.ingest(posts, slot="2h", jobs=1)
    assert_same(on_servers, embedded)
    counts = restartable_servers.cypher(
        "RETURN COUNT { (:Tweet) }, COUNT { ()-[:POSTED]->() }, COUNT { (:Author) }"
    )
    assert counts == [[len(posts), len(posts), posts["author"].n_unique()]]
