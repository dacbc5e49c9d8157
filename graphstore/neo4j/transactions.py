"""Changes of any size that seem one step, made of transactions of bounded size.

Writers take turns by locking a control node. Most changes fit one transaction. One that outgrows it first
leaves a remedy on the server: another change, which undoes or completes it. If it is cut short, whoever
next takes the turn applies the remedy.

Neo4j gives no snapshots, so a writer announces its commits on a second node. A read that overlaps them is
repeated in a turn of its own.
"""

import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from neo4j import Session

from graphstore.errors import StoreError
from graphstore.neo4j import layout, retiring, values
from graphstore.neo4j.changes import Change
from graphstore.neo4j.connection import Connection
from graphstore.neo4j.turns import turn
from graphstore.neo4j.writing import Writer
from graphstore.schema.tables import Shared, Table

T = TypeVar("T")

CONTROL = Shared("Topictide", "role")
OWNER, COMMITS, TURN = (
    f"({role}:{CONTROL.label} {{role: '{role}', {layout.MARK}: true}})"
    for role in ("owner", "commits", "turn")
)
REMEDY = f"(piece:{CONTROL.label} {{{layout.MARK}: true}} WHERE piece.role STARTS WITH 'remedy')"
PIECE_BYTES = 4_000_000
ROWS_PER_TRANSACTION = 100_000
"""A transaction is committed once it has changed this many edges, or their worth in nodes."""
RETIRING, WRITING = "retiring", "writing"
"""How far a change has come. Retiring must not be repeated once a draft has begun to take the run's name."""


class Transactions:
    """The way in which one workspace reads and changes its database."""

    def __init__(self, connection: Connection, workspace_id: str, tables: Sequence[Table]) -> None:
        self.connection = connection
        self.tables = tables
        self._workspace_id = workspace_id

    def claim(self) -> None:
        """Create the control nodes that are missing. The first workspace to do so owns the database."""
        self.require_ours(
            self.ask(
                f"MERGE {OWNER} ON CREATE SET owner.workspace = $id, owner.stamp = 0 "
                f"MERGE {COMMITS} ON CREATE SET commits.begun = '', commits.ended = '' "
                f"MERGE {TURN} RETURN owner.workspace",
                write=True,
                id=self._workspace_id,
            )
        )

    def require_ours(self, workspace_id: str | None) -> None:
        if workspace_id != self._workspace_id:
            raise StoreError(
                f"The graph at {self.connection.url} belongs to another workspace.\n"
                "Use another database, or share that workspace by copying its topictide.toml."
            )

    def ask(self, query: str, *, write: bool = False, **parameters: Any) -> Any:
        """Run a query on the control nodes in a transaction of its own, and return its one value."""
        with self.connection.session(write=write) as session:
            return self.only(session.run(values.versioned(query), parameters).value())

    def only(self, found: Sequence[T]) -> T:
        if not found:
            raise StoreError(
                f"The graph at {self.connection.url} was emptied while in use.\nRestore it from a backup."
            )
        return found[0]

    def read(self, reading: Callable[[], T]) -> T:
        """Return the result of a call of `reading` that no change has overlapped."""
        commits = f"MATCH {COMMITS} RETURN [commits.begun, commits.ended]"
        begun, ended = before = self.ask(commits)
        if begun == ended:
            try:
                result = reading()
            except StoreError:  # a commit can delete a node from under the read
                if self.ask(commits) == before:
                    raise
            else:
                if self.ask(commits) == before:
                    return result
        with self._turn():
            return reading()

    def apply(self, change: Change, remedy: Callable[[], Change]) -> None:
        """Make a change. `remedy` is called only for a large one, before any of it can be seen."""
        with self._turn() as metadata:
            self._apply(change, remedy, RETIRING, metadata)

    def purge(self) -> None:
        """Delete the retired rows, which keep their authors and words alive."""
        while self.ask(f"MATCH {OWNER} RETURN owner.purging"):
            with self._turn() as metadata, self.connection.session(write=True) as session:
                steps = _Steps(self, session, None, WRITING, metadata)
                writer = Writer(steps, self.tables, bounded=False)
                more = retiring.purge_batch(writer)
                writer.sweep()
                writer.run(f"MATCH {OWNER} SET owner.purging = $more", more=more)
                steps.finish()

    @contextmanager
    def _turn(self) -> Iterator[dict[str, str]]:
        """Be the only one at work, and first mend any change that was cut short."""
        with turn(self.connection, TURN) as metadata:
            # The owner's lock waits for a commit that a dead writer may still have under way.
            workspace, phase, pieces = self.ask(
                f"MATCH {OWNER} SET owner.locked = true REMOVE owner.locked "
                f"RETURN [owner.workspace, owner.phase, COLLECT {{ MATCH {REMEDY} RETURN piece.role }}]",
                write=True,
            )
            self.require_ours(workspace)
            if phase:
                fetch = f"MATCH {REMEDY} WHERE piece.role = $role RETURN piece.bytes"
                encoded = b"".join(self.ask(fetch, role=role) for role in sorted(pieces))
                self._apply(Change.decode(encoded, self.tables), None, phase, metadata)
            elif pieces:
                self.drop_remedy()
            yield metadata

    def _apply(
        self, change: Change, remedy: Callable[[], Change] | None, phase: str, metadata: dict[str, str]
    ) -> None:
        """Without a `remedy`, this change is one, and is on the server already."""
        with self.connection.session(write=True) as session:
            steps = _Steps(self, session, remedy, phase, metadata, kept=remedy is None)
            writer = Writer(steps, self.tables)
            if change.run and phase == RETIRING:
                retiring.retire(writer, change.run, change.slots)
            steps.phase = WRITING
            if change.run and change.draft:
                retiring.rename(writer, change.draft, change.run, change.slots)
            writer.write(change.parts)
            writer.sweep(everywhere=remedy is None)
            if change.run:
                stamp = "owner.stamp + 1" if change.draft else "owner.stamp"
                writer.run(f"MATCH {OWNER} SET owner.stamp = {stamp}, owner.purging = true")
            steps.finish()

    def keep_remedy(self, remedy: Change) -> None:
        encoded = remedy.encode()
        for number, start in enumerate(range(0, len(encoded), PIECE_BYTES)):
            self.ask(
                f"CREATE (:{CONTROL.label} {{role: $role, {layout.MARK}: true, bytes: $bytes}}) RETURN 1",
                write=True,
                role=f"remedy {number:06}",
                bytes=encoded[start : start + PIECE_BYTES],
            )

    def drop_remedy(self) -> None:
        while self.ask(f"MATCH {REMEDY} WITH piece LIMIT 4 DELETE piece RETURN count(*)", write=True):
            pass


class _Steps:
    """The transactions of one change. Closing the session rolls back the one that is open."""

    def __init__(
        self,
        control: Transactions,
        session: Session,
        remedy: Callable[[], Change] | None,
        phase: str,
        metadata: dict[str, str],
        *,
        kept: bool = False,
    ) -> None:
        self.phase, self._metadata = phase, metadata
        self._control, self._session, self._remedy, self._kept = control, session, remedy, kept
        self._token = uuid.uuid4().hex
        self._begin()

    def advance(self, rows: int) -> None:
        self._rows += rows
        if self._rows < ROWS_PER_TRANSACTION:
            return
        if self._remedy and not self._kept:
            self._control.keep_remedy(self._remedy())
            self._kept = True
        self._commit(self.phase)
        if self._begin() != self._token:
            raise StoreError(
                f"Lost the lock on Neo4j at {self._control.connection.url}.\n"
                "Check that its db.transaction.timeout allows long jobs, then run the command again."
            )

    def finish(self) -> None:
        self._commit(None)
        self._announce("ended")
        if self._kept:
            self._control.drop_remedy()

    def _begin(self) -> str | None:
        """Open a transaction, and return the token of the change that last committed."""
        self.transaction, self._rows = self._session.begin_transaction(self._metadata), 0
        lock = f"MATCH {OWNER} SET owner.locked = true REMOVE owner.locked RETURN owner.writer"
        return self._control.only(self.transaction.run(values.versioned(lock)).value())

    def _commit(self, phase: str | None) -> None:
        note = values.versioned(f"MATCH {OWNER} SET owner.phase = $phase, owner.writer = $token")
        self.transaction.run(note, phase=phase, token=self._token).consume()
        self._announce("begun")
        self.transaction.commit()

    def _announce(self, what: str) -> None:
        query = f"MATCH {COMMITS} SET commits.{what} = $token RETURN 1"
        self._control.ask(query, write=True, token=self._token)
