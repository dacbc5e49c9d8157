"""Reaching the server, and saying what went wrong when that fails."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote, urlsplit

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from graphstore.errors import StoreError

CONNECT_SECONDS = 10
SEND_SECONDS = 600
USER = "neo4j"
SCHEMES = ("bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc")

# The driver logs each fault that it raises, and Python would print that line beside our own message.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Connection:
    """A pool of connections to the database at `bolt://[USER@]HOST[:PORT][/DATABASE]`."""

    def __init__(self, url: str, password: str | None) -> None:
        malformed = StoreError(
            "The graph's URL must look like bolt://HOST:7687, or bolt://USER@HOST:7687/DATABASE.\n"
            "A password goes in TOPICTIDE_GRAPH_PASSWORD."
        )
        try:
            parts = urlsplit(url)
            valid = parts.scheme in SCHEMES and parts.hostname and parts.port != 0
        except ValueError:
            raise malformed from None
        if not valid or parts.password is not None or parts.query:
            raise malformed
        self.url = url
        self._user = unquote(parts.username or USER)
        self._database = parts.path.strip("/") or None
        self._driver = neo4j.GraphDatabase.driver(
            f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}",
            auth=(self._user, password) if password else None,
            connection_timeout=CONNECT_SECONDS,
            connection_acquisition_timeout=3 * CONNECT_SECONDS,
            connection_write_timeout=SEND_SECONDS,
            # A reader that lives long, such as the explorer, carries on after a restart of the server.
            liveness_check_timeout=0,
            notifications_min_severity="OFF",
            disable_auto_commit_retries=True,
            telemetry_disabled=True,
        )
        # In a cluster, this makes each session see what the earlier ones wrote.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        self._reached = False

    @contextmanager
    def session(self, *, write: bool) -> Iterator[neo4j.Session]:
        """Open a session that never retries, and in which any fault becomes a `StoreError`."""
        mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
        try:
            with self._driver.session(
                database=self._database, default_access_mode=mode, bookmark_manager=self._bookmarks
            ) as session:
                yield session
        except (DriverError, Neo4jError) as error:
            raise StoreError(self._explain(error)) from None
        self._reached = True

    def close(self) -> None:
        self._driver.close()

    def _explain(self, error: DriverError | Neo4jError) -> str:
        again = "then run the command again. Nothing is lost."
        if isinstance(error, DriverError):
            cause = "Lost the connection to" if self._reached else "Cannot reach"
            return f"{cause} Neo4j at {self.url}.\nCheck that Neo4j is running there, {again}"
        if isinstance(error, AuthError) or error.code == "Neo.ClientError.Security.AuthenticationRateLimit":
            return (
                f"Neo4j at {self.url} refused the password of user {self._user}.\n"
                "Set TOPICTIDE_GRAPH_PASSWORD to the password of that user."
            )
        if "Memory" in (error.code or ""):
            return (
                f"Neo4j at {self.url} has too little memory for this.\n"
                f"Raise its server.memory.heap.max_size or use narrower slots, {again}"
            )
        return f"Neo4j at {self.url} reports: {error.message}\nMend that on the server, {again}"
