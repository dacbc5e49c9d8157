"""Fixtures for tests that need Neo4j and Postgres.

The servers are those named in the environment, or else a pair that `scripts/servers` starts for the session.
"""

import os
import shlex
import subprocess
import sys
import uuid
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parent.parent / "scripts" / "servers"
NOT_INSTALLED = 3


ON_SERVERS = pytest.mark.xdist_group("servers")
"""Tests empty the servers, so one worker runs all that use them.

A test gets this mark if it takes one of the fixtures below, or a parameter "servers" or "neo4j".
"""


def script(*arguments):
    return subprocess.run([sys.executable, SCRIPT, *arguments], capture_output=True, text=True)


def exported(output):
    """Read the variables that `scripts/servers up` prints."""
    return dict(shlex.split(line)[1].split("=", 1) for line in output.splitlines())


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@dataclass(frozen=True)
class Servers:
    graph: str
    catalog: str
    name: str | None
    """What `scripts/servers` calls the pair, if it started them."""

    def cypher(self, query, **parameters):
        """Run a query as another user of the database would, and return its rows as lists."""
        from graphstore.neo4j.connection import Connection

        connection = Connection(self.graph, os.environ.get("TOPICTIDE_GRAPH_PASSWORD"))
        with closing(connection), connection.session(write=True) as session:
            return session.run(query, parameters).values()

    def open_graph(self, workspace_id="tests", **options):
        from graphstore.neo4j import Neo4jStore

        password = os.environ.get("TOPICTIDE_GRAPH_PASSWORD")
        return closing(Neo4jStore(self.graph, password, workspace_id, **options))

    def open_catalog(self):
        from graphstore.catalog import Catalog

        return closing(Catalog(self.catalog, os.environ.get("TOPICTIDE_CATALOG_PASSWORD")))

    def holds_data(self):
        import sqlalchemy

        with self.open_catalog() as catalog:
            tables = sqlalchemy.inspect(catalog.engine).get_table_names()
        return bool(tables or self.cypher("MATCH (n) RETURN 1 LIMIT 1"))

    def empty(self):
        self.cypher("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 1000 ROWS")
        self.empty_catalog()

    def empty_catalog(self):
        import sqlalchemy

        with self.open_catalog() as catalog:
            tables = sqlalchemy.MetaData()
            tables.reflect(catalog.engine)
            tables.drop_all(catalog.engine)

    def restart(self, role):
        """Kill the graph's or the catalog's server, and start it again."""
        done = script("restart", role, "--name", self.name)
        assert done.returncode == 0, done.stderr


def named_pair():
    return Servers(*(os.environ.get(f"TOPICTIDE_{name}") for name in ("GRAPH", "CATALOG", "SERVERS")))


@contextmanager
def own_pair(*options):
    """Start a pair, and name it in the environment until it is stopped."""
    if os.name != "posix":
        unavailable("Start docker-compose.yml, and set TOPICTIDE_GRAPH, TOPICTIDE_CATALOG and the passwords.")
    name = f"tests-{uuid.uuid4().hex[:8]}"
    started = script("up", "--name", name, *options)
    if started.returncode == NOT_INSTALLED:
        unavailable(started.stderr.strip())
    assert started.returncode == 0, started.stderr
    try:
        with pytest.MonkeyPatch.context() as patch:
            for variable, value in exported(started.stdout).items():
                patch.setenv(variable, value)
            yield named_pair()
    finally:
        script("down", "--name", name)


def needs_servers(item):
    given = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return (
        "running_servers" in item.fixturenames
        or ON_SERVERS.mark in item.iter_markers()
        or any(type(own) is str and own in ("servers", "neo4j") for own in given)
    )


@pytest.fixture(scope="session")
def running_servers():
    pair = named_pair()
    if not (pair.graph and pair.catalog):
        with own_pair("--brief") as pair:
            yield pair
        return
    if pair.holds_data():
        pytest.fail(
            "The servers named in the environment hold data, which the tests would delete. "
            "Name empty ones, or unset TOPICTIDE_GRAPH to let the tests start their own."
        )
    yield pair
    pair.empty()


@pytest.fixture
def servers(running_servers, request):
    """The pair of servers, emptied."""
    assert needs_servers(request.node), "Mark this test with ON_SERVERS."
    running_servers.empty()
    return running_servers


@pytest.fixture
def restartable_servers(servers):
    if not servers.name:
        unavailable("Only servers that `scripts/servers` started can be restarted. Unset TOPICTIDE_GRAPH.")
    return servers


@pytest.fixture(scope="session")
def served_demo(running_servers, demo_en, tmp_path_factory):
    """The analysed demo on the servers. Its tests run together, before any that empties them."""
    from topictide import Workspace

    running_servers.empty()
    folder = tmp_path_factory.mktemp("served-demo")
    demo_en.copy(folder, graph=running_servers.graph, catalog=running_servers.catalog)
    with Workspace(folder) as workspace:
        yield workspace
