"""`clusters`: what a run of the embedding method found."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import polars as pl

from graphstore.schema.corpus import TWEET
from graphstore.schema.news import CLUSTER
from topictide.core.errors import TopictideError
from topictide.core.results import Result
from topictide.core.runs import consistent, find_run
from topictide.core.slots import Timescale
from topictide.core.stores import Stores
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

    A `number` keeps only that cluster.

    >>> done = workspace.analyze("vectors", method="embedding", topics=4)
    >>> workspace.clusters(run="vectors").clusters.height
    4
    """
    row, store = find_run(workspace, run), workspace.store
    run = row["run"]
    stored = store.read(CLUSTER, run=run, columns=["cluster", "dispersion", "representatives"])
    if stored.is_empty():
        raise TopictideError(
            f"Run {run} has no clusters.\nMake them with `topictide analyze --method embedding`."
        )
    topics = topic_rows(workspace, run).join(
        topic_clusters(lambda table: store.read(table, run=run)), on="topic"
    )
    found = (
        topics.group_by("cluster")
        .agg(pl.first("lineage"), pl.sum("tweets"))
        .join(lineage_rows(workspace, run).select("lineage", "label", "words"), on="lineage")
        .join(stored, on="cluster")
        .with_columns(share=pl.col("tweets") / pl.sum("tweets"))
        .sort("cluster")
    )
    share = pl.col("tweets") / pl.sum("tweets").over("slot")
    shares = topics.select(
        "slot", workspace.calendar.ends(topics["slot"]), "cluster", "lineage", "tweets", share=share
    ).sort("slot", "cluster")
    result = Clusters(
        clusters=found.select("cluster", "lineage", "label", "tweets", "share", "dispersion", "words"),
        representatives=_representatives(workspace, stored),
        shares=shares,
        sweep=_sweep(row["details"].get("sweep")),
        scale=workspace.timescale(),
    )
    if number is None:
        return result
    if number not in found["cluster"]:
        raise TopictideError(
            f"Run {run} has no cluster {number}.\nThey are numbered from 1 to {found.height}."
        )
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
