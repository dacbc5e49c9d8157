"""`export`: whole tables, a few slots at a time."""

from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Literal

import polars as pl

from graphstore.schema.corpus import TWEET
from graphstore.schema.topics import ABOUT, PART_OF
from topictide.core.errors import TopictideError
from topictide.core.options import Texts, listed
from topictide.core.progress import log
from topictide.core.runs import consistent, run_name
from topictide.core.stores import Stores
from topictide.core.tabular import write_table
from topictide.output import graphml, privacy
from topictide.output.graph_xml import ENDINGS
from topictide.output.neo4j_import import write_import_files
from topictide.queries.authors import listing
from topictide.queries.authors.interactions import interaction_table
from topictide.queries.bundled import each_bundle
from topictide.queries.stories import stories, tweet_stories
from topictide.queries.topics import lineages, topics, transitions
from topictide.queries.tweets import OWN_ID, kept_column, kept_columns, presented
from topictide.studies.claims.listing import claim_rows
from topictide.studies.rivals.listing import rival_edges

LATER_FIELDS = ("quote_of", "retweet_count", "like_count", "follower_count")
"""They stand after the kept columns, and give way to any of the same name."""


def _tweets(workspace: Stores, run: str | None) -> Iterator[pl.DataFrame]:
    kept = kept_columns(workspace)
    later = [name for name in LATER_FIELDS if all(name != own.name for own in kept)]
    store = workspace.store
    return each_bundle(
        lambda slots: presented(store.read(TWEET, slots=slots), kept, *later), workspace.bundles()
    )


def _assignments(workspace: Stores, run: str | None) -> Iterator[pl.DataFrame]:
    """A tweet without words has no topic, but is in a story if it replies to one."""
    run, store, groups = run_name(workspace, run), workspace.store, workspace.bundles()
    parts = store.read(PART_OF, run=run, columns=["topic", "lineage"])

    def assigned(slots: list[datetime]) -> pl.DataFrame:
        about = store.read(ABOUT, run=run, slots=slots).join(parts, on="topic").rename({"tweet": "id"})
        return (
            store.read(TWEET, slots=slots, columns=["slot", "id", "source_id"])
            .join(about, on=["slot", "id"], how="left", maintain_order="left")
            .join(
                members.filter(pl.col("slot").is_in(slots)),
                on=["slot", "id"],
                how="left",
                maintain_order="left",
            )
            .filter(pl.coalesce("topic", "story").is_not_null())
            .select(OWN_ID.alias("tweet"), "topic", "weight", key="id", lineage="lineage", story="story")
        )

    members = tweet_stories(workspace, run).select("slot", "story", id="tweet")
    return each_bundle(assigned, groups)


TableName = Literal[
    "tweets",
    "stories",
    "topics",
    "assignments",
    "transitions",
    "lineages",
    "rivals",
    "claims",
    "authors",
    "interactions",
]
EXPORTS: dict[str, Callable[[Stores, str | None], Iterator[pl.DataFrame]]] = {
    "tweets": _tweets,
    "stories": lambda workspace, run: iter([stories(workspace, run=run, hidden=True)]),
    "topics": lambda workspace, run: iter([topics(workspace, run=run, hidden=True)]),
    "assignments": _assignments,
    "transitions": lambda workspace, run: iter([transitions(workspace, run=run)]),
    "lineages": lambda workspace, run: iter([lineages(workspace, run=run, hidden=True)]),
    "rivals": lambda workspace, run: iter([rival_edges(workspace, run)]),
    "claims": lambda workspace, run: iter([claim_rows(workspace)]),
    "authors": lambda workspace, run: iter([listing.authors(workspace, run=run)]),
    "interactions": lambda workspace, run: (
        interaction_table(workspace, slots) for slots in workspace.bundles()
    ),
}


def _frames(
    workspace: Stores, table: str, run: str | None, ids_only: bool, pseudonyms: bool, keep: Texts
) -> Iterator[pl.DataFrame]:
    if table not in EXPORTS:
        raise TopictideError(f"There is no table {table!r}.\nChoose one of {', '.join(EXPORTS)}.")
    frames = EXPORTS[table](workspace, run)
    if table == "tweets" and (pseudonyms or keep is not None):
        unasked = _unasked(workspace, listed(keep), pseudonyms)
        frames = (frame.drop(unasked) for frame in frames)
    frames = map(privacy.only_ids, frames) if ids_only else frames
    return map(privacy.pseudonymiser(), frames) if pseudonyms else frames


def _unasked(workspace: Stores, keep: tuple[str, ...], pseudonyms: bool) -> list[str]:
    """Return the columns to leave out: the kept ones that are not named, any of which may identify a person."""
    kept = [own.shown for own in kept_columns(workspace)]
    asked = {kept_column(workspace, name).shown for name in keep if name}
    if (unasked := [name for name in kept if name not in asked]) and not keep:
        log.info("Left out your own columns: %s. --keep COLUMN brings one back.", ", ".join(unasked))
    return unasked + ["follower_count"] * (pseudonyms and "follower_count" not in kept)


@consistent
def table(
    workspace: Stores,
    name: TableName,
    *,
    run: str | None = None,
    ids_only: bool = False,
    pseudonyms: bool = False,
    keep: Texts = None,
) -> pl.DataFrame:
    """Return one of the tables that `export` writes.

    >>> assignments = workspace.table("assignments")
    """
    return pl.concat(_frames(workspace, name, run, ids_only, pseudonyms, keep))


@consistent
def export(
    workspace: Stores,
    table: TableName | Literal["graph", "neo4j"],
    path: str | Path,
    *,
    run: str | None = None,
    ids_only: bool = False,
    pseudonyms: bool = False,
    keep: Texts = None,
    authors: bool = False,
    story: str | None = None,
) -> Path:
    """Write a table as .csv, .xlsx, .jsonl or .parquet, or the `graph` as .graphml.

    The table need not fit in memory. A file at `path` is replaced only if topictide wrote it. `neo4j` fills a
    new folder with the files for Neo4j's bulk importer.
    `keep` names the kept columns to give: by default all, or with `pseudonyms` none.
    With `authors` or a `story`, the `graph` is the network of authors, and may also be .gexf.

    >>> workspace.export("topics", "topics.csv").name
    'topics.csv'
    """
    path = Path(path).expanduser()
    if (authors or story) and table != "graph":
        raise TopictideError("--authors and --story choose a graph.\nLeave them out, or use `export graph`.")
    if authors or story:
        graphml.write_author_graph(
            workspace, path, story=story, run=run, ids_only=ids_only, pseudonyms=pseudonyms
        )
    elif table == "neo4j":
        write_import_files(workspace, path, partial=bool(run or ids_only or pseudonyms))
    elif table == "graph" or path.suffix.lower() in ENDINGS:
        graphml.write_topic_graph(workspace, table, path, run=run, pseudonyms=pseudonyms)
    else:
        write_table(_frames(workspace, table, run, ids_only, pseudonyms, keep), path)
    return path
