"""Taking a run's rows out of use in one quick step, and deleting them afterwards in batches."""

import uuid
from collections.abc import Collection
from datetime import datetime

from graphstore.neo4j import layout, values
from graphstore.neo4j.writing import Writer
from graphstore.schema.tables import Node, Table

RETIRED = "~~"
"""How the name of a retired run starts. No run or draft has such a name."""
BATCH = 50_000


def _named(writer: Writer) -> list[Table]:
    """Return the tables whose rows carry their run. The other edges of a run follow their ends."""
    return [table for table in writer.tables if layout.run_holders(table) == ["n"]]


def rename(writer: Writer, run: str, name: str, slots: Collection[datetime] | None) -> None:
    """Move a run's rows in some slots, or with None all its rows, to another run."""
    for table in _named(writer):
        if slots is None:
            match = f"MATCH {layout.seek(table, 'n', 'run')} WHERE n.run = $run"
        elif table.by_slot:
            match = (
                f"UNWIND $slots AS slot MATCH {layout.seek(table, 'n', 'run', 'slot')} "
                "WHERE n.run = $run AND n.slot = datetime(slot)"
            )
        else:
            continue
        sent = values.sent_slots(slots or ())
        writer.repeat(match, "SET n.run = $name", run=run, name=name, slots=sent)


def retire(writer: Writer, run: str, slots: Collection[datetime] | None) -> None:
    rename(writer, run, RETIRED + uuid.uuid4().hex, slots)


def purge_batch(writer: Writer) -> bool:
    """Delete some retired rows, and return whether there may be more."""
    for table in _named(writer):
        seek = layout.seek(table, "n", "run")
        match = f"MATCH {seek} WHERE n.run STARTS WITH '{RETIRED}'"
        edges = f"{match} WITH n AS node MATCH (node)-[n]-()" if isinstance(table, Node) else match
        if len(writer.delete_edges(f"{edges} WITH DISTINCT n LIMIT {BATCH}")) == BATCH:
            return True
        nodes = f"{match} WITH n LIMIT {BATCH} DELETE n RETURN count(*)"
        if isinstance(table, Node) and writer.one(nodes) == [BATCH]:
            return True
    return False
