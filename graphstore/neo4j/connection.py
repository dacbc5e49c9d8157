"""Reaching the server, and saying what went wrong when that fails."""

import logging
import socket
import ssl
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote, urlsplit

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from graphstore.errors import RefusedError, StoreError

CONNECT_SECONDS = 10
SEND_SECONDS = 600
USER = "neo4j"
AGAIN = "then run the command again. Nothing is lost."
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
        if parts.scheme in ("http", "https"):
            raise StoreError(
                "The graph's URL must look like bolt://HOST:7687. One that starts with http is Neo4j Browser's.\n"
                "Use the address that Browser shows when it connects. On Aura that starts with neo4j+s://."
            )
        if not valid or parts.password is not None or parts.query:
            raise malformed
        self.url = url
        self._scheme = parts.scheme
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
            raise self._explain(error) from None
        self._reached = True

    def close(self) -> None:
        self._driver.close()

    def _explain(self, error: DriverError | Neo4jError) -> StoreError:
        server = f"Neo4j at {self.url}"
        if isinstance(error, DriverError):
            return StoreError(self._unreached(list(_causes(error))))
        code = error.code or ""
        if isinstance(error, AuthError) or code == "Neo.ClientError.Security.AuthenticationRateLimit":
            return StoreError(
                f"{server} refused the password of user {self._user}.\n"
                "Set TOPICTIDE_GRAPH_PASSWORD to the password of that user."
            )
        if code.endswith("DatabaseNotFound"):
            return StoreError(
                f"{server} has no database {self._database or 'by default'}.\n"
                "Leave the name out of the URL, or create that database. Neo4j Community has only `neo4j`."
            )
        if "Memory" in code:
            return RefusedError(
                f"{server} has too little memory for this.\nRaise its server.memory.heap.max_size to 2g, {AGAIN}"
            )
        # The server's reason may quote a value, and one that is too long to index is the usual fault.
        reason = textwrap.shorten(error.message or "", 400)
        kind = StoreError if error.is_retryable() or "Transaction." in code else RefusedError
        return kind(f"{server} reports: {reason}\nMend that, {AGAIN}")

    def _unreached(self, causes: list[BaseException]) -> str:
        server, said = f"Neo4j at {self.url}", " ".join(map(str, causes))
        plain, _, encrypted = self._scheme.partition("+")
        if self._reached:
            return f"Lost the connection to {server}.\nCheck that Neo4j is running there, {AGAIN}"
        if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes):
            return (
                f"The certificate of {server} is not trusted.\n"
                f"Set SSL_CERT_FILE to its authority's certificate. If it is self-signed, {plain}+ssc:// accepts it."
            )
        if "looks like HTTP" in said:
            return (
                f"{self.url} answers in HTTP, as Neo4j Browser's port does.\nUse the Bolt port, usually 7687."
            )
        if encrypted and any(isinstance(cause, ssl.SSLError | ConnectionResetError) for cause in causes):
            return f"{self.url} does not accept encrypted connections.\nStart the URL with {plain}://."
        if not encrypted and "handshake" in said.lower():
            return (
                f"{self.url} answers, but not in unencrypted Bolt.\n"
                f"If the server requires encryption, as Aura does, use {plain}+s://. Else check the port."
            )
        if any(isinstance(cause, socket.gaierror) for cause in causes):
            return f"Cannot reach {server}: no such host is known.\nCheck its name and your network, {AGAIN}"
        return f"Cannot reach {server}.\nCheck that Neo4j is running there, {AGAIN}"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """Yield an error and all that led to it. The driver groups the errors of the addresses that it tried."""
    if error is not None:
        yield error
        for inner in (*getattr(error, "exceptions", ()), error.__cause__ or error.__context__):
            yield from _causes(inner)
