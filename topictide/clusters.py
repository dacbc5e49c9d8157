"""`clusters`: what a run of the embedding method found."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from graphstore.schema.corpus import TWEET
from graphstore.schema.news import CLUSTER, POINT
from graphstore.schema.tables import Table
from graphstore.schema.topics import ABOUT
from topictide.errors import TopictideError
from topictide.queries.topics import lineage_rows, topic_rows
from topictide.queries.tweets import OWN_ID
from topictide.runs import consistent, find_run

if TYPE_CHECKING:
    from topictide.workspace import Workspace

SWEEP: dict[str, Any] = {
    "topics": pl.Int64,
    "coherence": pl.Float64,
    "spread": pl.Float64,
    "trusted": pl.Boolean,
    "suggested": pl.Int64,
}


def topic_clusters(read: Callable[[Table], pl.DataFrame]) -> pl.DataFrame:
    """Return each `topic` with its `cluster`, given a way to read a run. Other methods' runs have no rows."""
    if (points := read(POINT)).is_empty():
        return pl.DataFrame(schema={"topic": pl.String, "cluster": pl.Int64})
    return read(ABOUT).filter(rank=1).join(points, left_on="tweet", right_on="id").select("topic", "cluster")


@consistent
def clusters(
    workspace: Workspace,
    number: int | None = None,
    *,
    run: str | None = None,
    figure: str | Path | None = None,
) -> dict[str, pl.DataFrame]:
    """Return the `clusters`, their `representatives` and `shares` of each slot, and the coherence `sweep`.

    A `number` keeps only that cluster. `figure` names a file for the sweep and the shares.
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
    sections = {
        "clusters": found.select("cluster", "lineage", "label", "tweets", "share", "dispersion", "words"),
        "representatives": _representatives(workspace, stored),
        "shares": shares,
        "sweep": _sweep(row["details"].get("sweep")),
    }
    if figure:
        from topictide.figures import TimeAxis, save
        from topictide.figures.news import clusters_figure

        save(clusters_figure(sections, TimeAxis.of(workspace, shares["slot"][0], shares["end"][-1])), figure)
    if number is None:
        return sections
    if number not in found["cluster"]:
        raise TopictideError(
            f"Run {run} has no cluster {number}.\nThey are numbered from 1 to {found.height}."
        )
    return {
        name: rows.filter(cluster=number) if "cluster" in rows else rows for name, rows in sections.items()
    }


def _representatives(workspace: Workspace, stored: pl.DataFrame) -> pl.DataFrame:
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
