"""`compare`: two runs side by side, on the slots that both have."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

import polars as pl

from graphstore.schema.topics import ABOUT
from topictide.core.errors import TopictideError
from topictide.core.results import Result
from topictide.core.runs import consistent, run_name
from topictide.core.slots import Timescale
from topictide.core.stores import Stores
from topictide.queries.status import runs
from topictide.queries.topics import lineage_rows, topic_rows
from topictide.queries.words import lifecycle
from topictide.studies.agreement import agreement


class Comparison(Result):
    """Two runs. The figure is the life cycle of `word` in both, or else their measures over time."""

    runs: pl.DataFrame
    agreement: pl.DataFrame
    slots: pl.DataFrame
    lineages: pl.DataFrame
    lifecycle: pl.DataFrame | None = None
    word: str | None = None
    scale: Timescale


@consistent
def compare(
    workspace: Stores,
    first: str,
    second: str,
    *,
    word: str | None = None,
) -> Comparison:
    """Compare two runs' quality and agreement, and with a `word` its life cycle in both.

    >>> done = workspace.analyze("again", seed=1)
    >>> agreement = workspace.compare("main", "again").agreement
    """
    cycles = None if word is None else life_cycles(workspace, first, second, word)
    return replace(measure(workspace, first, second), lifecycle=cycles, word=word)


def measure(workspace: Stores, first: str, second: str) -> Comparison:
    """Return all of a comparison that needs no word."""
    first, second = run_name(workspace, first), run_name(workspace, second)
    if first == second:
        raise TopictideError(
            f"Both runs are {first!r}.\n"
            "Make another to compare it with, as in `topictide analyze --method lda --run lda`."
        )
    topics = pl.concat(topic_rows(workspace, run).with_columns(run=pl.lit(run)) for run in (first, second))
    topics = topics.filter(pl.col("run").n_unique().over("slot") == 2)
    if topics.is_empty():
        raise TopictideError(
            f"The runs {first!r} and {second!r} have no slot in common.\n"
            "Analyse both again over the same time."
        )
    slots = topics.group_by("run", "slot", maintain_order=True).agg(
        **_quality(), diversity=pl.col("words").explode().n_unique() / pl.col("words").list.len().sum()
    )
    by_topic = _shared_tweets(workspace, first, second, set(topics["slot"]))
    by_lineage = _as_lineages(by_topic, topics)
    by_slot = agreement(by_topic, "slot")
    return Comparison(
        runs=_summaries(workspace, topics, slots),
        agreement=_agreements(by_slot, by_lineage),
        slots=slots.join(by_slot.select("slot", "ari", "nmi"), on="slot", how="left", maintain_order="left"),
        lineages=_matches(workspace, first, second, by_lineage),
        scale=workspace.timescale(),
    )


def life_cycles(workspace: Stores, first: str, second: str, word: str) -> pl.DataFrame:
    """Return the topics of both runs that hold a word, with their lineage's label as `story`."""

    def of(run: str) -> pl.DataFrame:
        stories = lineage_rows(workspace, run).select("lineage", story="label")
        rows = lifecycle(workspace, word, run=run).join(stories, on="lineage", maintain_order="left")
        return rows.select(pl.lit(run).alias("run"), pl.all())

    return pl.concat([of(first), of(second)])


def _quality() -> dict[str, pl.Expr]:
    return {
        "topics": pl.len(),
        "tweets": pl.sum("tweets"),
        "coherence": pl.mean("coherence"),
        "npmi": pl.mean("npmi"),
        # The words of one text always occur together, so the plain mean rewards a run of many tiny topics.
        "weighted_npmi": _weighted("npmi", "texts"),
    }


def _weighted(measure: str, weight: str) -> pl.Expr:
    return (pl.col(measure) * pl.col(weight)).sum() / pl.sum(weight)


def _summaries(workspace: Stores, topics: pl.DataFrame, slots: pl.DataFrame) -> pl.DataFrame:
    overall = topics.group_by("run", maintain_order=True).agg(
        slots=pl.n_unique("slot"),
        lineages=pl.n_unique("lineage"),
        **_quality(),
        stability=pl.mean("stability"),
    )
    recorded = runs(workspace).select("run", "method", "seconds", "stale_slots", all_slots="slots")
    return (
        overall.join(slots.group_by("run").agg(pl.mean("diversity")), on="run", maintain_order="left")
        .join(recorded, on="run", maintain_order="left")
        .select("run", "method", pl.exclude("run", "method"))
    )


def _shared_tweets(workspace: Stores, first: str, second: str, slots: Collection[datetime]) -> pl.DataFrame:
    """Count the tweets of each pair of topics, reading a few slots at a time."""
    counts = []
    for some in workspace.bundles(slots):
        one, other = (
            workspace.store.read(ABOUT, run=run, slots=some, columns=["slot", "tweet", "topic"])
            for run in (first, second)
        )
        both = one.join(other, on=["slot", "tweet"])
        counts.append(both.group_by("slot", first="topic", second="topic_right").len("tweets"))
    return pl.concat(counts).sort("slot", "first", "second")


def _as_lineages(shared: pl.DataFrame, topics: pl.DataFrame) -> pl.DataFrame:
    named = pl.col("first", "second").replace_strict(
        topics["topic"], topics["lineage"], return_dtype=pl.String
    )
    return shared.with_columns(named).group_by("first", "second", maintain_order=True).agg(pl.sum("tweets"))


def _agreements(by_slot: pl.DataFrame, by_lineage: pl.DataFrame) -> pl.DataFrame:
    """Topics are compared within each slot, since any two runs agree that topics of different slots differ."""
    measures = [name for name in by_slot.columns if name not in ("slot", "tweets")]
    topics = by_slot.select(
        pl.lit("topics").alias("of"), pl.sum("tweets"), *(_weighted(name, "tweets") for name in measures)
    )
    lineages = agreement(by_lineage.with_columns(of=pl.lit("lineages")), "of")
    return pl.concat([topics, lineages]).filter(pl.col("tweets") > 0)


def _matches(workspace: Stores, first: str, second: str, shared: pl.DataFrame) -> pl.DataFrame:
    """Give each lineage of the first run, the main ones first, with the closest one of the second."""
    own = lineage_rows(workspace, first).filter(~pl.col("hidden")).select("lineage", "label", "tweets")
    others = (
        lineage_rows(workspace, second)
        .filter(~pl.col("hidden"))
        .select(match="lineage", match_label="label", match_tweets="tweets")
    )
    # The Jaccard index of the whole lineages, also where one run leaves out some of the other's tweets.
    overlap = pl.col("both") / (pl.col("tweets") + pl.col("match_tweets") - pl.col("both"))
    closest = (
        shared.select(lineage="first", match="second", both="tweets")
        .join(own.drop("label"), on="lineage")
        .join(others, on="match")
        .select("lineage", *others.columns, overlap=overlap)
        .sort(-pl.col("overlap"), "match")
        .unique("lineage", keep="first")
    )
    return own.join(closest, on="lineage", maintain_order="left")
