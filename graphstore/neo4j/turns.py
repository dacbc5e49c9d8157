"""A lock on the server that does not outlive its holder's machine.

Neo4j frees a lock when its connection closes. A machine that loses its power or its network closes nothing, and
the server notices only after two hours. So all transactions of a turn carry its token, and as a heartbeat a new
one is opened every few seconds. A turn whose newest transaction is old has fallen silent, and the others end it.
"""

import threading
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from neo4j import Transaction

from graphstore.errors import StoreError
from graphstore.neo4j.connection import Connection
from graphstore.neo4j.values import versioned

BEAT_SECONDS = 10
SILENT_SECONDS = 60
TOKEN = "topictide_turn"


@contextmanager
def turn(connection: Connection, node: str) -> Iterator[dict[str, str]]:
    """Lock the node that a pattern names `turn`. Yield the metadata for the holder's other transactions."""
    metadata = {TOKEN: uuid.uuid4().hex}
    with _beating(connection, metadata), _transaction(connection, metadata) as held:
        held.run(versioned(f"MATCH {node} SET turn.locked = true REMOVE turn.locked")).consume()
        yield metadata


@contextmanager
def _transaction(connection: Connection, metadata: dict[str, str]) -> Iterator[Transaction]:
    with connection.session(write=True) as session, session.begin_transaction(metadata) as transaction:
        yield transaction


@contextmanager
def _beating(connection: Connection, metadata: dict[str, str]) -> Iterator[None]:
    def beat() -> None:
        # A fault of the server is left for the turn's own next query to meet.
        with suppress(StoreError), ExitStack() as latest:
            while not ended.wait(BEAT_SECONDS):
                with suppress(StoreError), ExitStack() as new:
                    _end_silent_turns(new.enter_context(_transaction(connection, metadata)))
                    latest.close()
                    latest.push(new.pop_all())

    ended, thread = threading.Event(), threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def _end_silent_turns(transaction: Transaction) -> None:
    # Ages are read from the server's clock, so those of the machines need not agree.
    listing = (
        f"SHOW TRANSACTIONS YIELD transactionId, metaData, elapsedTime, status WHERE metaData.{TOKEN} IS NOT NULL "
        f"AND NOT status STARTS WITH 'Terminated' RETURN transactionId, metaData.{TOKEN}, elapsedTime.milliseconds"
    )
    found = transaction.run(versioned(listing)).values()
    alive = {token for _, token, age in found if age < 1000 * SILENT_SECONDS}
    if silent := [id for id, token, _ in found if token not in alive]:
        transaction.run(versioned("TERMINATE TRANSACTIONS $ids"), ids=silent).consume()
