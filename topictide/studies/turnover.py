"""`turnover`: how many topics each slot has, how many are new, and which ones last."""

from datetime import datetime

import polars as pl

from graphstore.schema.topics import BECOMES, TOPIC
from topictide.core.errors import TopictideError
from topictide.core.results import Result
from topictide.core.runs import consistent, run_name
from topictide.core.slots import Timescale
from topictide.core.stores import Stores
from topictide.queries.hiding import hidden_topics
from topictide.queries.topics import lineage_rows

NEW_BELOW = 0.2
"""A topic is new when no earlier one leads to it with this weight."""
LARGEST = 25
"""How many topics of each slot the transition matrix holds, beside any smaller ones that lead to them."""


class Turnover(Result):
    """New, flash and stable topics. The figure is the counts and the matrix."""

    counts: pl.DataFrame
    matrix: pl.DataFrame
    flash: pl.DataFrame
    stable: pl.DataFrame
    scale: Timescale


@consistent
def turnover(
    workspace: Stores,
    *,
    run: str | None = None,
    slot: str | datetime | None = None,
    limit: int = 10,
) -> Turnover:
    """Return the `counts` of total and new topics by slot, and the `limit` main `flash` and `stable` lineages.

    `matrix` has the weights from the slot before to the largest topics of `slot`, by default the busiest.

    >>> chart = workspace.turnover().figure()
    """
    run = run_name(workspace, run)
    topics = workspace.store.read(TOPIC, run=run, columns=["slot", "id", "rank", "label", "tweets"])
    if topics.is_empty():
        raise TopictideError(f"Run {run} has no topics.\nName another with --run.")
    links = workspace.store.read(BECOMES, run=run, columns=["source", "target", "weight"])
    continued = pl.col("id").is_in(links.filter(pl.col("weight") >= NEW_BELOW)["target"].implode())
    counts = (
        topics.group_by("slot")
        .agg(pl.sum("tweets"), total=pl.len().cast(pl.Int64), new=(~continued).sum().cast(pl.Int64))
        .sort("slot")
    )
    later = counts.tail(-1) if counts.height > 1 else counts
    chosen = later["slot"][later["tweets"].arg_max() or 0] if slot is None else workspace.find_slot(slot)
    lineages = lineage_rows(workspace, run).filter(~pl.col("hidden"))
    fields = "lineage", "label", "start", "end", "slots", "tweets", "words"
    return Turnover(
        counts=counts,
        matrix=_matrix(
            topics.filter(~pl.col("id").is_in(hidden_topics(workspace, run).implode())), links, chosen
        ),
        flash=lineages.filter(kind="flash").head(limit).select(fields),
        # Salience is for what stands out from the everyday, which stable topics are.
        stable=lineages.filter(kind="stable")
        .sort("tweets", descending=True, maintain_order=True)
        .head(limit)
        .select(fields),
        scale=workspace.timescale(),
    )


def _matrix(topics: pl.DataFrame, links: pl.DataFrame, slot: datetime) -> pl.DataFrame:
    shown = topics.filter(pl.col("rank") <= LARGEST, slot=slot)
    parents = links.join(shown, left_on="target", right_on="id")["source"]
    before = topics.filter(pl.col("slot") < slot).filter(pl.col("slot") == pl.max("slot"))
    before = before.filter((pl.col("rank") <= LARGEST) | pl.col("id").is_in(parents.implode()))
    return (
        shown.select("slot", target="id", target_label="label")
        .join(before.select(source="id", source_label="label"), how="cross", maintain_order="left_right")
        .join(links, on=["source", "target"], how="left", maintain_order="left")
        .with_columns(pl.col("weight").fill_null(0))
    )
