"""Servers that are down, refuse us, or die in the middle of a write."""

import os
import shutil
import socket
import socketserver
import ssl
import subprocess
import threading
import time
from contextlib import closing, contextmanager, suppress

import polars as pl
import pytest

from graphstore.catalog import Catalog
from graphstore.errors import BusyError
from graphstore.neo4j import Neo4jStore
from graphstore.neo4j.writing import Writer
from tests.server.comparing import assert_same
from tests.servers import unavailable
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


@contextmanager
def listener(handle):
    """A port of our own, whose connections go to a function."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                handle(self.request)

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


@pytest.fixture(scope="module")
def self_signed(tmp_path_factory):
    """Starts TLS on a connection, with a certificate that nobody vouches for."""
    if not shutil.which("openssl"):
        unavailable("Install openssl.")
    key, certificate = (tmp_path_factory.mktemp("tls") / name for name in ("key.pem", "certificate.pem"))
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return lambda connection: context.wrap_socket(connection, server_side=True).close()


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_faults_of_the_address_are_told_apart(servers, self_signed, scheme):
    def refusal(url):
        with pytest.raises(StoreError) as raised:
            Neo4jStore(url, os.environ["TOPICTIDE_GRAPH_PASSWORD"], "tests")
        return str(raised.value)

    def http(connection):
        connection.recv(1000)
        connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    address = servers.graph.partition("://")[2]
    assert "has no database absent" in refusal(f"{scheme}://{address}/absent")
    assert f"Start the URL with {scheme}://" in refusal(f"{scheme}+s://{address}")
    assert "Neo4j Browser's" in refusal(f"https://{address}")
    with listener(http) as address:
        assert "answers in HTTP" in refusal(f"{scheme}://{address}")
    with listener(self_signed) as address:
        assert "is not trusted" in refusal(f"{scheme}+s://{address}")
        assert f"use {scheme}+s://" in refusal(f"{scheme}://{address}")


def execute(catalog, statement):
    with catalog.transaction() as connection:
        return connection.exec_driver_sql(statement)


def test_faults_of_postgres_are_told_apart(servers, tmp_path):
    with pytest.raises(StoreError, match="createdb"):
        Workspace(tmp_path).init(graph=servers.graph, catalog=f"{servers.catalog}_absent")
    with pytest.raises(StoreError, match="must look like postgresql://"):
        Workspace(tmp_path).init(graph=servers.graph, catalog=servers.catalog.replace("postgresql", "mysql"))
    # Postgres's own role for monitoring may create nothing.
    with pytest.raises(StoreError, match="GRANT ALL ON SCHEMA"):
        Workspace(tmp_path).init(
            graph=servers.graph, catalog=f"{servers.catalog}?options=-crole%3Dpg_monitor"
        )


def test_the_lock_outlasts_the_servers_patience_with_idle_sessions(servers):
    impatient = Catalog(
        f"{servers.catalog}?options=-cidle_session_timeout%3D300", os.environ["TOPICTIDE_CATALOG_PASSWORD"]
    )
    with closing(impatient), impatient.lock(), servers.open_catalog() as other:
        time.sleep(0.8)
        with pytest.raises(BusyError), other.lock():
            pass


def test_a_writer_that_has_lost_the_lock_stops(on_servers, servers):
    with (
        pytest.raises(StoreError, match="ended the session"),
        on_servers.writing(),
        servers.open_catalog() as other,
    ):
        execute(other, "SELECT pg_terminate_backend(pid, 5000) FROM pg_locks WHERE locktype = 'advisory'")
        on_servers.catalog.record(note=1)
    assert on_servers.catalog.fact("note") is None


def test_an_ingest_that_the_server_refuses_is_given_up(on_servers, embedded, posts, monkeypatch):
    # The readers reject so long a key, so their limit is lifted to let Neo4j be the one that refuses.
    monkeypatch.setattr("topictide.readers.batch.MAX_KEY_CHARACTERS", 10**6)
    unindexable = posts[-1:].with_columns(author=pl.lit("x" * 20_000))
    on_servers.ingest(posts[:150], slot="2h", jobs=1)
    with pytest.raises(StoreError, match="given up"):
        on_servers.ingest(pl.concat([posts[:-1], unindexable]), jobs=1)
    assert on_servers.check(jobs=1).is_empty()
    on_servers.ingest(posts, jobs=1)
    embedded.ingest(posts, slot="2h", jobs=1)
    assert_same(on_servers, embedded)


def test_neo4j_needs_no_postgres(servers, cli, posts, tmp_path):
    alone = {name: value for name, value in os.environ.items() if not name.startswith("TOPICTIDE_CATALOG")}
    cli("init", "--graph", servers.graph, "-w", tmp_path, env=alone)
    with Workspace(tmp_path) as workspace:
        assert workspace.config.catalog is None
        workspace.ingest(posts[:50], jobs=1)
        erased = workspace.erase(authors=posts["author"][0], jobs=1)
        left = workspace.cypher("MATCH (t:Tweet) RETURN count(t) AS tweets")["tweets"].item()
        assert left == 50 - erased.tweets - erased.retweets < 50
        assert workspace.check(jobs=1).is_empty()
