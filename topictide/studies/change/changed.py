"""`entity` without a word: the words whose context changed most."""

from datetime import datetime
from typing import Any

import numpy as np
import polars as pl

from analytics.change.contexts import greatest_drifts, shifts
from graphstore.schema.tables import TIME, WORDS
from topictide.core.runs import consistent
from topictide.core.stores import Stores
from topictide.studies.change import passages
from topictide.studies.change.timeline import Timeline

PERIODS = 12
BUDGET, PASSAGES = 400_000, 150_000
CANDIDATES, VOCABULARY = 1_000, 2_000
SHOWN_WORDS = 5
ROW: dict[str, Any] = {
    "word": pl.String,
    "time": TIME,
    "drift": pl.Float64,
    "frequency_ratio": pl.Float64,
    "texts": pl.Int64,
    "before": WORDS,
    "after": WORDS,
}


@consistent
def changed(
    workspace: Stores,
    *,
    period: str | None = None,
    since: str | datetime | None = None,
    until: str | datetime | None = None,
    limit: int | None = 20,
) -> pl.DataFrame:
    """List the common words whose neighbours differ most between the time before some period and after.

    >>> words = workspace.changed(limit=5)
    """
    from scipy.sparse import diags_array

    timeline = Timeline.of(workspace, since, until)
    calendar = timeline.periods(period, PERIODS)
    slots = timeline.sample(calendar, BUDGET, "tokens")
    rows = passages.read(timeline, slots, PASSAGES)
    rows = rows.with_columns(period=calendar.slots(rows["slot"]))
    vocabulary = passages.commonest(passages.neighbours(rows.select("words", "weight")), VOCABULARY)
    holds, weights = passages.incidence(rows, vocabulary), rows["weight"].to_numpy()
    starts = rows["period"].is_first_distinct().arg_true().to_list()
    if len(starts) < 2 or vocabulary.is_empty():
        return pl.DataFrame(schema=ROW)
    together = [
        holds[start:stop, :CANDIDATES].T @ diags_array(weights[start:stop]) @ holds[start:stop]
        for start, stop in zip(starts, [*starts[1:], rows.height], strict=True)
    ]
    found = []
    for word, split, drift in greatest_drifts(together)[:limit]:
        before, after = (
            np.sum([own[[word]].toarray()[0] for own in side], axis=0)
            for side in (together[:split], together[split:])
        )
        first = starts[split]
        ratio = (after[word] / weights[first:].sum()) / (before[word] / weights[:first].sum())
        before[word] = after[word] = 0
        order = np.argsort(shifts(before, after), kind="stable")
        sides = (vocabulary.gather(side[:SHOWN_WORDS]).to_list() for side in (order, order[::-1]))
        texts = int(holds[:, [word]].sum())
        found.append(
            (vocabulary[word], rows["period"][first], round(drift, 6), round(ratio, 6), texts, *sides)
        )
    return pl.DataFrame(found, ROW, orient="row")
