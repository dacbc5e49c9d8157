"""`neo4j start`, `stop` and `status`: the local Neo4j of an embedded workspace."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from graphstore.embedded import EmbeddedStore
from topictide.core.config import MIRROR_FOLDER
from topictide.core.errors import TopictideError
from topictide.core.progress import progress
from topictide.core.stores import Stores
from topictide.queries.authors.profiles import settle_profiles

if TYPE_CHECKING:
    from graphstore.mirror.mirror import Mirror
    from graphstore.neo4j import Neo4jStore


@dataclass(frozen=True)
class Neo4jStatus:
    running: bool
    current: bool
    """Whether it holds the workspace as it is now. `cypher` and `neo4j_start` make it so."""
    url: str | None = None
    """The address for Neo4j Browser, Bloom or a driver."""
    user: str | None = None
    password_file: str | None = None


def neo4j_start(workspace: Stores) -> Neo4jStatus:
    """Start a Neo4j on this machine that mirrors the workspace, or bring the running one up to date.

    It needs Java, fetches Neo4j once, and runs until `neo4j_stop`.

    >>> address = workspace.neo4j_start().url  # doctest: +SKIP
    >>> workspace.neo4j_stop()
    """
    mirror = _mirror(workspace)
    workspace.require_writable()
    workspace.require_readable()
    settle_profiles(workspace)
    with mirror.current():
        return neo4j_status(workspace)


def neo4j_stop(workspace: Stores, *, delete: bool = False) -> None:
    """Stop the local Neo4j. With `delete`, also free its disk space, so that the next start loads it anew.

    >>> workspace.neo4j_stop()
    """
    _mirror(workspace).stop(delete=delete)


def neo4j_status(workspace: Stores) -> Neo4jStatus:
    """Tell whether the local Neo4j runs, and how to connect to it.

    >>> workspace.neo4j_status().running
    False
    """
    mirror = _mirror(workspace)
    if not (server := mirror.server).process():
        return Neo4jStatus(running=False, current=mirror.is_current())
    return Neo4jStatus(True, mirror.is_current(), server.url, "neo4j", str(server.password_file))


def has_neo4j(workspace: Stores) -> bool:
    """Tell whether the workspace can answer Cypher."""
    return bool(workspace.config.graph) or (_has_mirror(workspace) and _mirror(workspace).wanted)


@contextmanager
def neo4j_graph(workspace: Stores) -> Iterator[Neo4jStore]:
    """Give the workspace's graph in Neo4j: its server's, or its mirror once that is up to date."""
    from graphstore.neo4j import Neo4jStore

    workspace.require_readable()
    if isinstance(workspace.store, Neo4jStore):
        yield workspace.store
    elif has_neo4j(workspace):
        settle_profiles(workspace)
        with _mirror(workspace).current() as graph:
            yield graph
    else:
        raise TopictideError(
            "Cypher needs Neo4j, and this workspace's is not started.\nStart it with `topictide neo4j start`."
        )


def discard_mirror(workspace: Stores) -> None:
    """Delete the mirror's data. If it was started, the next query loads it anew."""
    if _has_mirror(workspace):
        _mirror(workspace).discard()


def _has_mirror(workspace: Stores) -> bool:
    return not (workspace.config.graph or workspace.read_only) and (workspace.folder / MIRROR_FOLDER).exists()


def _mirror(workspace: Stores) -> Mirror:
    from graphstore.mirror.mirror import Mirror
    from graphstore.mirror.server import LocalServer

    if workspace.config.graph or not isinstance(store := workspace.store, EmbeddedStore):
        raise TopictideError(
            f"This workspace keeps its graph in Neo4j at {workspace.config.graph}, and needs no local one.\n"
            "Ask that server with `topictide cypher`."
        )
    # A new slot width moves every tweet, which a new load does sooner than a refresh.
    edition = str(workspace.catalog.fact("calendar"))
    return Mirror(store, LocalServer(workspace.folder / MIRROR_FOLDER), edition, progress)
