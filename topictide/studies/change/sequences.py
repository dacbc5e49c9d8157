"""`sequences`: what comes before an entity changes state, and a forecast with its back-test."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from analytics.change.contexts import FEWEST_MENTIONS
from topictide.core.errors import TopictideError, check_choice
from topictide.core.results import Result
from topictide.core.runs import consistent
from topictide.core.slots import Timescale
from topictide.core.stores import Stores
from topictide.studies.change import passages
from topictide.studies.change.mentions import Mentions
from topictide.studies.change.sentiment import Scorer, report_gaps, weighted_sentiment
from topictide.studies.change.timeline import Timeline

State = Literal["sentiment", "sense"]
PERIODS = 240
NEIGHBOURS = 100
NEUTRAL = 0.05
"""A period's sentiment is neutral within this of zero."""
FEWEST_PERIODS = 12
METHODS = ("sequences", "no change", "naive bayes")
RULE = {
    "sequence": pl.String,
    "next_state": pl.String,
    "hits": pl.Int64,
    "cases": pl.Int64,
    "base_rate": pl.Float64,
    "q": pl.Float64,
    "trusted": pl.Boolean,
}


class Sequences(Result):
    """What precedes a change of state. The figure is the state of each period."""

    forecast: pl.DataFrame
    sequences: pl.DataFrame
    states: pl.DataFrame
    scale: Timescale


@consistent
def sequences(
    workspace: Stores,
    word: str | Sequence[str],
    *,
    state: State = "sentiment",
    period: str | None = None,
    since: str | datetime | None = None,
    until: str | datetime | None = None,
    lexicon: str | Path | None = None,
    limit: int | None = 10,
) -> Sequences:
    """Find the moves of neighbours that precede a change of `sentiment` or of `sense`, and forecast the next.

    >>> forecast = workspace.sequences("veldmere").forecast
    """
    from analytics.change import sequences as model

    check_choice("state", state, State)
    timeline, scorer = Timeline.of(workspace, since, until), Scorer.of(workspace, lexicon)
    entity = passages.Entity.of(timeline, word)
    mentions = Mentions.read(timeline, entity, timeline.periods(period, PERIODS), scorer)
    states_of = _by_sense if state == "sense" else _by_sentiment
    observed = mentions.periods.select("period", size=mentions.sizes).with_row_index("at")
    observed = observed.join(states_of(mentions), on="period", maintain_order="left")
    observed = observed.filter(pl.col("size") >= FEWEST_MENTIONS).drop_nulls("state")
    if observed.height < FEWEST_PERIODS:
        raise TopictideError(
            f"A back-test needs {FEWEST_PERIODS} periods with {FEWEST_MENTIONS} mentions each, and {entity.name!r} "
            f"has {observed.height} of them.\nTry a commoner word, or another --period."
        )
    names, states = np.unique(observed["state"].to_list(), return_inverse=True)
    vocabulary = passages.commonest(mentions.neighbours, NEIGHBOURS)
    counts, sizes = mentions.counts(vocabulary)[observed["at"].to_numpy()], observed["size"].to_numpy()
    # Every period weighs the same in Naive Bayes, however many mentions it has.
    moved, shares = model.moves(counts, sizes), FEWEST_MENTIONS * counts / sizes[:, None]
    moves = [f"{own} {way}" for way in ("rises", "falls") for own in vocabulary]
    rules = [
        vars(rule)
        | {"sequence": ", then ".join(moves[at] for at in rule.moves), "next_state": names[rule.state]}
        | {"trusted": rule.q <= model.TRUSTED}
        for rule in model.rules(moved, states)[:limit]
    ]
    right = model.back_test(moved, shares, states)
    changes = ~right[:, METHODS.index("no change")]
    forecast = {
        "method": METHODS,
        "after": observed["period"][-1],
        "state": observed["state"][-1],
        "next_state": names[list(model.forecasts(moved, shares, states))].tolist(),
        "accuracy": right.mean(axis=0),
        "tested": len(right),
        "changes": int(changes.sum()),
        "changes_foreseen": right[changes].sum(axis=0),
    }
    return Sequences(
        forecast=pl.DataFrame(forecast),
        sequences=pl.DataFrame(rules, RULE),
        states=observed.select("period", "state"),
        scale=workspace.timescale(),
    )


def _by_sentiment(mentions: Mentions) -> pl.DataFrame:
    report_gaps(mentions.passages, required=True)
    mean = weighted_sentiment()
    state = pl.when(mean > NEUTRAL).then(pl.lit("positive")).when(mean < -NEUTRAL).then(pl.lit("negative"))
    return mentions.passages.group_by("period").agg(
        state=state.when(mean.is_not_null()).then(pl.lit("neutral"))
    )


def _by_sense(mentions: Mentions) -> pl.DataFrame:
    from topictide.studies.change.senses import Senses

    shares = Senses.of(mentions).shares()
    return shares.group_by("period").agg(state=pl.col("label").get(pl.col("share").arg_max()))
