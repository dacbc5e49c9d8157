"""Lists of a run's rivals and turns to denial."""

from typing import Literal

import polars as pl

from graphstore.schema.rivals import RIVALS, TURNS
from topictide.core.errors import check_choice
from topictide.core.runs import consistent, parse_id, run_name
from topictide.core.stores import Stores
from topictide.queries.topics import lineage_rows, topic_rows

PairKind = Literal["rivals", "turn"]
KINDS = {"rivals": RIVALS, "turn": TURNS}
FIELDS = ("kind", "topic", "rival", "slot", "score", "label", "rival_label", "lineage", "rival_lineage")


def stored_pairs(workspace: Stores, run: str) -> pl.DataFrame:
    """Return every RIVALS and TURNS edge, best first, with the lineage and size of each end."""
    edges = pl.concat(
        (
            workspace.store.read(table, run=run).with_columns(kind=pl.lit(kind))
            for kind, table in KINDS.items()
        ),
        how="diagonal",
    )
    slots = {parse_id(topic)[1] for topic in (*edges["topic"], *edges["rival"])}
    ends = (
        topic_rows(workspace, run, slots)
        .select("topic", "slot", "lineage", "tweets", own_label="label")
        .join(lineage_rows(workspace, run).select("lineage", "label", "hidden"), on="lineage")
    )
    rivals = ends.select(pl.exclude("topic", "slot").name.prefix("rival_"), "slot", rival="topic")
    rows = edges.join(ends.drop("slot"), on="topic").join(rivals, on="rival")
    # Within one lineage, only the topics' own labels tell the sides apart.
    same = pl.col("lineage") == pl.col("rival_lineage")
    return (
        rows.with_columns(
            label=pl.when(same).then("own_label").otherwise("label"),
            rival_label=pl.when(same).then("rival_own_label").otherwise("rival_label"),
            time=pl.coalesce("time", "slot"),
            hidden=pl.col("hidden") | pl.col("rival_hidden"),
        )
        .select(*FIELDS, pl.exclude(*FIELDS, "own_label", "rival_own_label", "rival_hidden"))
        .sort("score", "topic", "rival", descending=[True, False, False])
    )


def by_lineages(pairs: pl.DataFrame) -> pl.DataFrame:
    """Keep the first row of each two lineages, with their span and tweets over all their rows."""
    keys = ["kind", "lineage", "rival_lineage"]
    return pairs.with_columns(
        pl.col("tweets", "rival_tweets").sum().over(keys),
        start=pl.min("slot").over(keys),
        end=pl.max("slot").over(keys),
    ).unique(keys, keep="first", maintain_order=True)


@consistent
def rivals(
    workspace: Stores,
    *,
    run: str | None = None,
    kind: PairKind | None = None,
    limit: int | None = None,
) -> pl.DataFrame:
    """Return rivals and turns to denial, the best first. Two lineages have one row, at their best slot.

    >>> pairs = workspace.rivals(limit=5).select("label", "rival_label")
    """
    if kind is not None:
        check_choice("kind", kind, PairKind)
    rows = by_lineages(stored_pairs(workspace, run_name(workspace, run)))
    rows = rows.filter(~pl.col("hidden")).drop("hidden")
    return (rows.filter(kind=kind) if kind else rows)[:limit]


def rival_edges(workspace: Stores, run: str | None = None) -> pl.DataFrame:
    """Return the rivals of every slot, the best first."""
    return stored_pairs(workspace, run_name(workspace, run)).filter(kind="rivals").drop("kind")
