"""Lists of a run's topics, lineages and transitions."""

from collections.abc import Callable, Collection
from datetime import datetime
from typing import Literal

import polars as pl

from graphstore.schema.clusters import POINT
from graphstore.schema.tables import Table
from graphstore.schema.topics import ABOUT, BECOMES, LINEAGE, PART_OF, TOPIC
from topictide.core.errors import TopictideError
from topictide.core.runs import consistent, is_story, parse_id, run_name
from topictide.core.stores import Stores
from topictide.queries.hiding import shown

TOPIC_FIELDS = ("topic", "slot", "lineage", "label", "tweets", "authors", "coherence", "npmi", "words")
LINEAGE_FIELDS = ("lineage", "label", "start", "end", "tweets", "kind")


def topic_rows(workspace: Stores, run: str, slots: Collection[datetime] | None = None) -> pl.DataFrame:
    """Return a run's topics with their lineages, by slot and rank."""
    rows = workspace.store.read(TOPIC, run=run, slots=slots).rename({"id": "topic"}).drop("rank")
    members = workspace.store.read(
        PART_OF, run=run, where=None if slots is None else {"topic": rows["topic"].to_list()}
    )
    return rows.join(members, on="topic", how="left", maintain_order="left").select(
        *TOPIC_FIELDS, pl.exclude(TOPIC_FIELDS)
    )


def lineage_rows(workspace: Stores, run: str) -> pl.DataFrame:
    """Return a run's lineages, the main ones first."""
    rows = workspace.store.read(LINEAGE, run=run).rename({"id": "lineage"})
    return rows.sort("salience", "lineage", descending=[True, False]).select(
        *LINEAGE_FIELDS, pl.exclude(LINEAGE_FIELDS)
    )


def members(workspace: Stores, id: str) -> pl.DataFrame:
    """Return the topics of a lineage, or the one topic that an id names."""
    if is_story(id):
        raise TopictideError(
            f"{id} is a story, and this takes a lineage or a topic.\n`topictide show {id}` lists its lineages."
        )
    run, slot, is_lineage = parse_id(id)
    run = run_name(workspace, run)
    if is_lineage:
        ids = workspace.store.read(PART_OF, run=run, where={"lineage": [id]})["topic"]
        rows = topic_rows(workspace, run, {parse_id(topic)[1] for topic in ids}).filter(lineage=id)
    else:
        rows = topic_rows(workspace, run, [slot]).filter(topic=id)
    if rows.is_empty():
        kind = "lineage" if is_lineage else "topic"
        raise TopictideError(f"There is no {kind} {id}.\n`topictide {kind}s` lists them.")
    return rows


@consistent
def topics(
    workspace: Stores,
    *,
    run: str | None = None,
    slot: str | datetime | None = None,
    lineage: str | None = None,
    hidden: bool = False,
    limit: int | None = None,
) -> pl.DataFrame:
    """Return topics by slot, the largest first. `slot` is any time in one; `limit` keeps the largest of all.

    Those of hidden lineages are left out, unless `hidden` or their `lineage` asks for them.

    >>> workspace.topics(limit=3).height
    3
    """
    slots = None if slot is None else [workspace.find_slot(slot)]
    rows = members(workspace, lineage) if lineage else topic_rows(workspace, run_name(workspace, run), slots)
    if not (lineage or hidden):
        rows = shown(workspace, run_name(workspace, run), rows)
    if lineage and slots:
        rows = rows.filter(slot=slots[0])
    if limit is not None:
        rows = rows.filter(pl.col("tweets").rank("ordinal", descending=True) <= limit)
    return rows


@consistent
def lineages(
    workspace: Stores,
    *,
    run: str | None = None,
    kind: Literal["flash", "stable"] | None = None,
    hidden: bool = False,
    limit: int | None = None,
) -> pl.DataFrame:
    """Return lineages, the main ones first. `start` and `end` are the first and last slots.

    >>> brief = workspace.lineages(kind="flash", limit=5)
    """
    if kind not in (None, "flash", "stable"):
        raise TopictideError(f"There is no kind {kind!r}.\nA lineage is flash or stable.")
    rows = lineage_rows(workspace, run_name(workspace, run))
    rows = rows.filter(kind=kind) if kind else rows
    return (rows if hidden else rows.filter(~pl.col("hidden")))[:limit]


@consistent
def transitions(workspace: Stores, *, run: str | None = None) -> pl.DataFrame:
    """Return the links from each topic to later ones.

    >>> strong = workspace.transitions().sort("weight").tail(5)
    """
    return workspace.store.read(BECOMES, run=run_name(workspace, run))


def topic_clusters(read: Callable[[Table], pl.DataFrame]) -> pl.DataFrame:
    """Return each `topic` with its `cluster`, given a way to read a run. Other methods' runs have no rows."""
    if (points := read(POINT)).is_empty():
        return pl.DataFrame(schema={"topic": pl.String, "cluster": pl.Int64})
    return read(ABOUT).filter(rank=1).join(points, left_on="tweet", right_on="id").select("topic", "cluster")
