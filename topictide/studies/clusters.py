"""`clusters`: what a run of the embedding method found."""

from dataclasses import replace
from typing import Any

import polars as pl

from graphstore.schema.clusters import CLUSTER
from graphstore.schema.corpus import TWEET
from topictide.core.errors import TopictideError
from topictide.core.results import Result
from topictide.core.runs import consistent, find_run
from topictide.core.slots import Timescale
from topictide.core.stores import Stores
from topictide.queries.hiding import shown
from topictide.queries.topics import lineage_rows, topic_clusters, topic_rows
from topictide.queries.tweets import OWN_ID

SWEEP: dict[str, Any] = {
    "topics": pl.Int64,
    "coherence": pl.Float64,
    "spread": pl.Float64,
    "trusted": pl.Boolean,
    "suggested": pl.Int64,
}


class Clusters(Result):
    """An embedding run's clusters. The figure is the coherence sweep and their shares over time."""

    clusters: pl.DataFrame
    representatives: pl.DataFrame
    shares: pl.DataFrame
    sweep: pl.DataFrame
    scale: Timescale


@consistent
def clusters(
    workspace: Stores,
    number: int | None = None,
    *,
    run: str | None = None,
) -> Clusters:
    """Return the `clusters`, their `representatives` and `shares` of each slot, and the coherence `sweep`.

    A `number` keeps only that cluster. Hidden ones are left out, and a merged one `joins` several numbers.

    >>> done = workspace.analyze("vectors", method="embedding", topics=4)
    >>> workspace.clusters(run="vectors").clusters.height
    4
    """
    row, store = find_run(workspace, run), workspace.store
    run = row["run"]
    stored = store.read(CLUSTER, run=run, columns=["cluster", "dispersion", "representatives"])
    if stored.is_empty():
        raise TopictideError(
            f"Run {run} has no clusters.\nMake them with `topictide analyze --method embedding --run NAME`."
        )
    topics = topic_rows(workspace, run).join(
        topic_clusters(lambda table: store.read(table, run=run)), on="topic"
    )
    # Clusters that the user has merged go under their lowest number.
    parts = topics.group_by("lineage", found="cluster").agg(pl.sum("tweets"))
    parts = parts.with_columns(
        cluster=pl.min("found").over("lineage"), share=pl.col("tweets") / pl.sum("tweets")
    )
    parts = shown(workspace, run, parts).join(stored, left_on="found", right_on="cluster").sort("found")
    dispersion = ((pl.col("dispersion") * pl.col("tweets")).sum() / pl.sum("tweets")).round(6)
    found = (
        parts.group_by("cluster", "lineage")
        .agg(pl.sum("tweets", "share"), dispersion, joins="found")
        .join(lineage_rows(workspace, run).select("lineage", "label", "words"), on="lineage")
        .sort("cluster")
    )
    by_slot = topics.group_by("slot", "lineage").agg(pl.sum("tweets"))
    by_slot = by_slot.with_columns(share=pl.col("tweets") / pl.sum("tweets").over("slot")).join(
        found.select("lineage", "cluster"), on="lineage"
    )
    shares = by_slot.select(
        "slot", workspace.calendar.ends(by_slot["slot"]), "cluster", "lineage", "tweets", "share"
    ).sort("slot", "cluster")
    result = Clusters(
        clusters=found.select(
            "cluster", "lineage", "label", "tweets", "share", "dispersion", "words", "joins"
        ),
        representatives=_representatives(workspace, parts),
        shares=shares,
        sweep=_sweep(row["details"].get("sweep")),
        scale=workspace.timescale(),
    )
    if found.is_empty():
        raise TopictideError(f"Every cluster of run {run} is hidden.\nUnhide one.")
    if number is None:
        return result
    if number not in found["cluster"]:
        raise TopictideError(f"Run {run} has no cluster {number}.\n`topictide clusters` lists them.")
    own: dict[str, Any] = {
        name: rows.filter(cluster=number) for name, rows in result.items() if "cluster" in rows
    }
    return replace(result, **own)


def _representatives(workspace: Stores, stored: pl.DataFrame) -> pl.DataFrame:
    ranked = (
        stored.select("cluster", id="representatives")
        .explode("id")
        .drop_nulls()
        .with_columns(rank=pl.int_range(1, pl.len() + 1).over("cluster"))
    )
    columns = ["id", "source_id", "time", "author", "author_name", "lang", "text"]
    tweets = workspace.store.read(TWEET, columns=columns, where={"id": ranked["id"].to_list()})
    return ranked.join(tweets, on="id", maintain_order="left").select(
        "cluster", "rank", OWN_ID.alias("id"), *columns[2:]
    )


def _sweep(recorded: dict[str, Any] | None) -> pl.DataFrame:
    """Give each count its mean C_V over the repeats, and their standard deviation."""
    if not recorded:
        return pl.DataFrame(schema=SWEEP)
    scores = map(pl.Series, zip(*recorded["scores"], strict=True))
    rows = [
        (count, own.mean(), own.std(), trusted, recorded["suggested"])
        for count, trusted, own in zip(recorded["topics"], recorded["trusted"], scores, strict=True)
    ]
    return pl.DataFrame(rows, SWEEP, orient="row")
