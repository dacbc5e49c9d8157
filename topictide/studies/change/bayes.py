"""`bayes`: the Naive Bayes probability of each word, given an entity and other words, period by period."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
import polars as pl

from analytics.change.bayes import word_probabilities
from topictide.core.errors import TopictideError
from topictide.core.runs import consistent
from topictide.core.stores import Stores
from topictide.studies.change import passages
from topictide.studies.change.entity import PERIODS
from topictide.studies.change.mentions import BUDGET
from topictide.studies.change.timeline import Timeline

VOCABULARY = 1_000


@consistent
def bayes(
    workspace: Stores,
    word: str | Sequence[str],
    given: Sequence[str] = (),
    *,
    period: str | None = None,
    since: str | datetime | None = None,
    until: str | datetime | None = None,
    limit: int | None = None,
) -> pl.DataFrame:
    """Return p(word | entity, given…) for each period that mentions the entity, `limit` words of each.

    All periods share one vocabulary, the entity's commonest neighbours, over which the probabilities sum to 1.

    >>> likeliest = workspace.bayes("veldmere", given=["rain"], limit=3)
    """

    timeline = Timeline.of(workspace, since, until)
    calendar = timeline.periods(period, PERIODS)
    clues = [
        passages.Entity.of(timeline, name) for name in (word, *([given] if isinstance(given, str) else given))
    ]
    slots = timeline.sample(calendar, BUDGET, "count", clues[0].occurs)
    rows = passages.read(timeline, slots)
    rows = rows.with_columns(period=calendar.slots(rows["slot"]))
    holding = [passages.mentions(rows, clue) for clue in clues]
    skip = [own for clue in clues for own in clue.words]
    vocabulary = passages.commonest(passages.neighbours(holding[0], skip), VOCABULARY)
    if vocabulary.is_empty():
        raise TopictideError(f"No text holds {clues[0].name!r} beside another word.\nTry a commoner word.")
    periods = holding[0]["period"].unique().sort()

    def by_period(own: pl.DataFrame) -> np.ndarray:
        own = own.filter(pl.col("period").is_in(periods.implode()))
        cells = passages.neighbours(own.select("words", "weight", at=periods.search_sorted(own["period"])))
        return passages.counted(passages.numbered(cells, vocabulary), "at", (len(periods), len(vocabulary)))

    together = np.stack([by_period(own) for own in holding], axis=1)
    chances = np.concatenate(
        [word_probabilities(*each) for each in zip(by_period(rows), together, strict=True)]
    )
    found = periods.to_frame().join(vocabulary.to_frame(), how="cross", maintain_order="left_right")
    found = found.with_columns(probability=chances).sort(
        "period", "probability", "word", descending=[False, True, False]
    )
    found = found.insert_column(1, pl.int_range(1, pl.len() + 1).over("period").alias("rank"))
    return found.filter(pl.col("rank") <= limit) if limit else found
