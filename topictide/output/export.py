"""`export`: whole tables, a few slots at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Literal

import polars as pl

from graphstore.schema.corpus import TWEET
from graphstore.schema.topics import ABOUT, PART_OF
from topictide.core.bundles import bundles
from topictide.core.errors import TopictideError
from topictide.core.runs import consistent, run_name
from topictide.core.stores import Stores
from topictide.core.tabular import write_table
from topictide.output import graphml, privacy
from topictide.output.neo4j_import import write_import_files
from topictide.queries.topics import lineages, topics, transitions
from topictide.queries.tweets import OWN_ID, kept_columns, presented
from topictide.studies.rivals.listing import rival_edges


def _slot_groups(workspace: Stores) -> list[list[datetime]]:
    return list(bundles(workspace.slot_sizes())) or [[]]


def _tweets(workspace: Stores, run: str | None) -> Iterator[pl.DataFrame]:
    kept = kept_columns(workspace)
    for slots in _slot_groups(workspace):
        yield presented(workspace.store.read(TWEET, slots=slots), kept)


def _assignments(workspace: Stores, run: str | None) -> Iterator[pl.DataFrame]:
    run = run_name(workspace, run)
    parts = workspace.store.read(PART_OF, run=run, columns=["topic", "lineage"])
    for slots in _slot_groups(workspace):
        tweets = workspace.store.read(TWEET, slots=slots, columns=["slot", "id", "source_id"])
        about = workspace.store.read(ABOUT, run=run, slots=slots).rename({"tweet": "id"})
        yield (
            tweets.join(about, on=["slot", "id"], maintain_order="left")
            .join(parts, on="topic", maintain_order="left")
            .select(OWN_ID.alias("tweet"), "topic", "weight", key="id", lineage="lineage")
        )


TableName = Literal["tweets", "topics", "assignments", "transitions", "lineages", "rivals"]
EXPORTS: dict[str, Callable[[Stores, str | None], Iterator[pl.DataFrame]]] = {
    "tweets": _tweets,
    "topics": lambda workspace, run: iter([topics(workspace, run=run)]),
    "assignments": _assignments,
    "transitions": lambda workspace, run: iter([transitions(workspace, run=run)]),
    "lineages": lambda workspace, run: iter([lineages(workspace, run=run, hidden=True)]),
    "rivals": lambda workspace, run: iter([rival_edges(workspace, run)]),
}


def _frames(
    workspace: Stores, table: str, run: str | None, ids_only: bool, pseudonyms: bool
) -> Iterator[pl.DataFrame]:
    if table not in EXPORTS:
        raise TopictideError(f"There is no table {table!r}.\nChoose one of {', '.join(EXPORTS)}.")
    frames = EXPORTS[table](workspace, run)
    frames = map(privacy.only_ids, frames) if ids_only else frames
    return map(privacy.pseudonymiser(), frames) if pseudonyms else frames


@consistent
def table(
    workspace: Stores,
    name: TableName,
    *,
    run: str | None = None,
    ids_only: bool = False,
    pseudonyms: bool = False,
) -> pl.DataFrame:
    """Return one of the tables that `export` writes.

    >>> assignments = workspace.table("assignments")
    """
    return pl.concat(_frames(workspace, name, run, ids_only, pseudonyms))


@consistent
def export(
    workspace: Stores,
    table: TableName | Literal["graph", "neo4j"],
    path: str | Path,
    *,
    run: str | None = None,
    ids_only: bool = False,
    pseudonyms: bool = False,
) -> Path:
    """Write a table as .csv, .xlsx, .jsonl or .parquet, or the `graph` as .graphml.

    The table need not fit in memory. A file at `path` is replaced only if topictide wrote it. `neo4j` fills a
    new folder with the files for Neo4j's bulk importer.

    >>> workspace.export("topics", "topics.csv").name
    'topics.csv'
    """
    path = Path(path).expanduser()
    if table == "neo4j":
        write_import_files(workspace, path, partial=bool(run or ids_only or pseudonyms))
    elif table == "graph" or path.suffix.lower() == graphml.ENDING:
        graphml.write_graphml(workspace, table, path, run=run, pseudonyms=pseudonyms)
    else:
        write_table(_frames(workspace, table, run, ids_only, pseudonyms), path)
    return path
