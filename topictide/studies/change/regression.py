"""`regression`: whether words take on the sentiment of their neighbours."""

from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl

from topictide.core.errors import TopictideError
from topictide.core.runs import consistent
from topictide.core.stores import Stores
from topictide.studies.change import passages
from topictide.studies.change.sentiment import Scorer, report_gaps
from topictide.studies.change.timeline import Timeline
from topictide.words import NEGATIONS

PERIODS = 40
BUDGET, PASSAGES = 1_000_000, 400_000
WORDS = 600
TERMS = ("own polarity before", "neighbours now", "neighbours before")


@consistent
def regression(
    workspace: Stores,
    *,
    period: str | None = None,
    since: str | datetime | None = None,
    until: str | datetime | None = None,
    lexicon: str | Path | None = None,
) -> pl.DataFrame:
    """Regress the polarity of common words on that of their neighbours. This shows association, not cause.

    >>> coefficients = workspace.regression()
    """
    from analytics.change.regression import FEWEST_WORDS, polarities, regress

    timeline, scorer = Timeline.of(workspace, since, until), Scorer.of(workspace, lexicon)
    calendar = timeline.periods(period, PERIODS)
    slots = timeline.sample(calendar, BUDGET, "tokens")
    rows = scorer.score(passages.read(timeline, slots, PASSAGES))
    report_gaps(rows, required=True)
    # A wording that recurs in several slots of a period would otherwise fall on both sides.
    rows = rows.with_columns(period=calendar.slots(rows["slot"])).drop_nulls("sentiment")
    rows = rows.unique(["period", "words"], keep="first", maintain_order=True).sort("period", passages.DRAW)
    # The lexicon's words are the measure, so they cannot also be what is measured.
    words = passages.neighbours(rows.select("words", "weight"), [*scorer.entries["word"], *NEGATIONS])
    vocabulary = passages.commonest(words, WORDS)
    measured = [
        polarities(passages.incidence(own, vocabulary), own["sentiment"].to_numpy(), own["weight"].to_numpy())
        for own in rows.partition_by("period")
    ]
    if len(measured) < 4 or not (fit := regress(*np.stack(measured, axis=1))):
        raise TopictideError(
            f"The regression needs {FEWEST_WORDS} words that are common, and vary in sentiment, over four periods.\n"
            "Ingest more tweets, or try another --period."
        )
    numbers = {name: getattr(fit, name).round(9) for name in ("estimate", "error", "low", "high", "p")}
    return pl.DataFrame({"term": TERMS, **numbers, "words": fit.words, "observations": fit.observations})
