"""Turns to denial: a story that goes on, now in words that deny it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics.rivals.turns import find_rises, first_of_rise
from graphstore.schema.corpus import TWEET
from graphstore.schema.rivals import TURNS
from graphstore.schema.tables import TIME
from graphstore.schema.topics import ABOUT
from graphstore.store import GraphStore
from topictide.core.runs import parse_id
from topictide.topics.draft import Draft
from topictide.topics.rivals.cues import any_word, contradicts, denies
from topictide.topics.rivals.ranking import breadth, least_z

LEAST_OVERLAP = 0.25
"""The word overlap with which a new lineage can be the turn of an earlier one."""
LEAST_RATIO = 2.5
FEWEST_KEPT_WORDS = 3
"""How many of its top words a story keeps through a turn. With fewer, the talk has merely moved on."""
LEADING_WORDS = 5
"""A topic with a sign among this many top words cannot turn by it. Chatter often has "not" as a top word."""


@dataclass(frozen=True)
class Sign:
    column: str
    marks: Callable[[pl.Expr], pl.Expr]
    least_share: float
    worth: float
    in_offshoots: bool


# People negate all the time, so a bare "not" must be commoner than "hoax" to make a turn, and counts for less.
# An offshoot of a story may have been set apart by that very word, so there it counts only if it
# rises in the rest of the story too.
SIGNS = (
    Sign("denying", denies, 0.1, 1.0, in_offshoots=True),
    Sign("negating", contradicts, 0.5, 0.3, in_offshoots=False),
)


def neighbours(topics: pl.DataFrame, transitions: pl.DataFrame) -> tuple[NDArray, NDArray]:
    """Return the row of each topic's previous and following topic, or −1, given topics in order of slot.

    Before a lineage's first topic stands the topic that leads to it most closely.
    """
    rows = topics.select("id", "lineage").with_row_index("row").cast({"row": pl.Int64})
    parents = (
        transitions.filter(pl.col("word_overlap") >= LEAST_OVERLAP)
        .sort("word_overlap", "source")
        .unique("target", keep="last")
        .join(rows, left_on="source", right_on="id")
        .select(id="target", parent="row")
    )
    found = rows.join(parents, on="id", how="left", maintain_order="left").select(
        previous=pl.coalesce(pl.col("row").shift().over("lineage"), "parent", -1),
        following=pl.col("row").shift(-1).over("lineage").fill_null(-1),
    )
    return found["previous"].to_numpy(), found["following"].to_numpy()


def find_turns(
    store: GraphStore,
    draft: Draft,
    topics: pl.DataFrame,
    genuine: pl.DataFrame,
    transitions: pl.DataFrame,
    rivals: pl.DataFrame,
) -> pl.DataFrame:
    """Return a run's TURNS rows, at most one for a lineage, given its topics with their `lineage`.

    A denial that runs beside its story, as one of the `rivals`, is no turn. Both topics must be `genuine`: part
    of no campaign.
    """
    previous, following = neighbours(topics, transitions)
    if not (tests := int((previous >= 0).sum())):
        return TURNS.empty()
    texts, found = topics["texts"].to_numpy(), []
    kept = (
        topics["words"].list.set_intersection(topics["words"].gather(previous.clip(0))).list.len().to_numpy()
    )
    heir = following[previous]
    offshoot = (heir >= 0) & (texts[heir] > texts)
    for sign in SIGNS:
        marked = topics[sign.column].to_numpy()
        rise = find_rises(marked, texts, previous, following)
        raised = np.minimum(rise.after, marked / texts) >= np.maximum(
            sign.least_share, LEAST_RATIO * rise.before
        )
        leads = pl.col("words").list.head(LEADING_WORDS).list.eval(sign.marks(pl.element())).list.any()
        fresh = ~topics.select(leads).to_series().to_numpy()[previous]
        cuts = topics.select(
            "lineage",
            topic=topics["id"].gather(previous.clip(0)),
            rival="id",
            heir=topics["id"].gather(np.where(heir >= 0, heir, np.arange(len(heir)))),
            sign=pl.lit(sign.column),
            z=rise.z,
            denial=rise.before,
            rival_denial=rise.after,
            texts=rise.texts,
        ).filter(
            raised
            & fresh
            & (sign.in_offshoots | ~offshoot | (rise.z[heir] >= least_z(tests)))
            & (kept >= FEWEST_KEPT_WORDS)
            & (rise.z >= least_z(tests))
        )
        gain = pl.col("rival_denial") - pl.col("denial")
        found.append(cuts.with_columns(score=sign.worth * gain * breadth(pl.col("texts"))))
    best = pl.concat(found).with_columns(pl.col(pl.Float64).round(6)).sort("score", "rival")
    best = best.filter(pl.col(end).is_in(genuine["id"].implode()) for end in ("topic", "rival"))
    beside = topics.filter(pl.col("id").is_in(rivals["rival"].implode()))["id"]
    turns = best.unique("lineage", keep="last").filter(~pl.col("rival").is_in(beside.implode()))
    return TURNS.conform(turns.with_columns(time=_first_tweets(store, draft, turns)))


def _first_tweets(store: GraphStore, draft: Draft, turns: pl.DataFrame) -> pl.Series:
    """Return the time at which each turn begins, from the tweets of the topics on both sides of it."""
    around = turns.select("topic", "rival", "heir")
    ids = around.unpivot()["value"]
    slots = {parse_id(topic)[1] for topic in ids}
    about = draft.read(store, ABOUT, slots, ["tweet", "topic"]).rename({"tweet": "id"})
    about = about.filter(pl.col("topic").is_in(ids.implode()))
    tweets = store.read(TWEET, slots=slots, columns=["id", "time", "words"]).join(
        about, on="id", maintain_order="left"
    )
    marked = tweets.with_columns(any_word(sign.marks).alias(sign.column) for sign in SIGNS)
    times = []
    for ends, sign in zip(around.rows(), turns["sign"], strict=True):
        own = marked.filter(pl.col("topic").is_in(ends))
        times.append(own["time"][first_of_rise(own[sign].to_numpy())])
    return pl.Series(times, dtype=TIME)
