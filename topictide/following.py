"""Follow topics over time: transitions between slots, and the lineages that they form."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from analytics.lineages import Transitions, chain, find_events
from analytics.transitions import Entries, Slot, find_links
from graphstore.schema.topics import BECOMES, LINEAGE, PART_OF

REACH = 8
"""How many earlier slots with topics a topic may link back to."""
LABEL_WORDS = 4
LINEAGE_WORDS = 10
STABLE_SHARE = 0.2
"""The share of the run's slots over which a stable lineage spreads its tweets."""


@dataclass(frozen=True)
class Profile:
    """One slot's topics, ready to be linked."""

    ids: list[str]
    slot: Slot


def profile(topics: pl.DataFrame, words: pl.DataFrame, authors: pl.DataFrame) -> Profile:
    """Prepare one slot's TOPIC, HAS_WORD and HAS_AUTHOR rows."""
    ids = sorted(topics["id"].to_list())
    numbered = pl.Series(ids, dtype=pl.String)

    def entries(rows: pl.DataFrame, key: str, value: np.ndarray) -> Entries:
        topic = numbered.search_sorted(rows["topic"]).to_numpy().astype(np.int64)
        kept = value > 0
        return Entries.sort(len(ids), topic[kept], rows[key].hash().to_numpy()[kept], value[kept])

    weights = words["weight"].to_numpy()
    return Profile(
        ids, Slot.prepare(entries(words, "word", weights), entries(authors, "author", np.ones(len(authors))))
    )


def link(earlier: Sequence[Profile], current: Profile) -> pl.DataFrame:
    """Return the BECOMES rows that lead to `current` from the slots before it, given oldest first."""
    earlier = [before for before in earlier if before.ids][-REACH:]
    found = find_links([before.slot for before in earlier], current.slot)
    if not found:
        return BECOMES.empty()
    columns = {
        "source": [earlier[links.slot].ids[topic] for links in found for topic in links.source],
        "target": [current.ids[topic] for links in found for topic in links.target],
    }
    # Rounding hides the last digits, which depend on the order of summation.
    measures = {
        name: np.concatenate([getattr(links, name) for links in found]).round(6)
        for name in ("weight", "word_overlap", "author_overlap")
    }
    return pl.DataFrame(columns | measures, nan_to_null=True).sort(BECOMES.order)


def lineages(topics: pl.DataFrame, transitions: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return a run's LINEAGE and PART_OF rows, given all its TOPIC rows, with `slot`, and BECOMES rows."""
    if topics.is_empty():
        return LINEAGE.empty(), PART_OF.empty()
    topics = _trace(topics.sort("slot", "rank"), transitions)
    happened = {
        "birth": pl.col("starts") & (pl.col("parents") == 0),
        "split": pl.col("parents") == 1,
        "merge": pl.col("absorbs") | (pl.col("parents") > 1),
        "return": pl.col("returns"),
        "end": pl.col("stops") & ~pl.col("latest"),
    }
    events = pl.concat_list(pl.when(test).then(pl.lit(name)) for name, test in happened.items())
    parts = topics.select("lineage", topic="id", events=events.list.drop_nulls())
    described = _summarise(topics).join(_name(topics), on="lineage", how="left")
    described = described.with_columns(
        pl.col("label").fill_null(""), pl.col("words").fill_null([]), id="lineage", hidden=False
    )
    return LINEAGE.conform(described), PART_OF.conform(parts)


def _trace(topics: pl.DataFrame, transitions: pl.DataFrame) -> pl.DataFrame:
    """Add each topic's lineage and the fields of `Events`."""
    numbers = topics.select("id").with_row_index("number")
    for end in ("source", "target"):
        transitions = transitions.join(numbers, left_on=end, right_on="id").drop(end).rename({"number": end})
    links = Transitions(
        transitions["source"].to_numpy().astype(np.int64),
        transitions["target"].to_numpy().astype(np.int64),
        transitions["word_overlap"].to_numpy(),
        transitions["author_overlap"].to_numpy(),
    )
    slot = topics["slot"].rle_id().to_numpy().astype(np.int64)
    first = chain(slot, links)
    return topics.with_columns(
        lineage=topics["id"].str.replace(r"(\d+)$", "L${1}").gather(first),
        latest=slot == slot[-1],
        **vars(find_events(slot, first, links)),
    )


def _voices() -> pl.Expr:
    """Count the people who put a topic in their own words. Copies and loud accounts add nothing."""
    authors = pl.when(pl.col("authors") > 0).then("authors")
    return pl.min_horizontal("texts", authors) * (1 - pl.col("top_author_share").fill_null(0).fill_nan(0) / 2)


def _summarise(topics: pl.DataFrame) -> pl.DataFrame:
    tweets = pl.col("tweets").cast(pl.Float64)
    stable = max(2.5, STABLE_SHARE * topics["slot"].n_unique())
    totals = (
        topics.with_columns(voices=_voices())
        .group_by("lineage")
        .agg(
            pl.col("tweets", "texts", "voices").sum(),
            pl.col("parents").first(),
            pl.col("heirs", "latest").last(),
            start=pl.col("slot").first(),
            end=pl.col("slot").last(),
            peak=pl.col("slot").get(tweets.arg_max()),
            slots=pl.len(),
            duration=(tweets.sum() ** 2 / (tweets**2).sum()).fill_nan(1),
        )
    )
    return totals.with_columns(
        kind=pl.when(pl.col("duration") >= stable).then(pl.lit("stable")).otherwise(pl.lit("flash")),
        origin=pl.col("parents").replace_strict({0: "birth", 1: "split"}, default="merge"),
        fate=pl.when("latest")
        .then(pl.lit("ongoing"))
        .otherwise(pl.col("heirs").replace_strict({0: "end", 1: "merge"}, default="split")),
        salience=(pl.col("voices") / pl.col("duration").sqrt()).round(3),
    )


def _name(topics: pl.DataFrame) -> pl.DataFrame:
    """Choose each lineage's words: high in its big topics, and in few other lineages."""
    ranked = topics.select(
        "lineage", "texts", word=pl.col("words"), place=pl.int_ranges(pl.col("words").list.len())
    ).explode("word", "place")
    scored = (
        ranked.drop_nulls()
        .group_by("lineage", "word")
        .agg(score=(pl.col("texts") * (1000 // (pl.col("place") + 3))).sum())
        .with_columns(pl.col("score") * (pl.col("score") / pl.col("score").sum().over("word")) ** 0.25)
    )
    return (
        scored.sort("score", "word", descending=[True, False])
        .group_by("lineage")
        .agg(words=pl.col("word").head(LINEAGE_WORDS))
        .with_columns(label=pl.col("words").list.head(LABEL_WORDS).list.join(" "))
    )
