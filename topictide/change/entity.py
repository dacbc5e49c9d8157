"""`entity`: how the company that a word keeps, and its sentiment, change over time."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from topictide.errors import TopictideError
from topictide.runs import consistent

if TYPE_CHECKING:
    from topictide.workspace import Workspace

PERIODS = 24
"""By default, periods are the finest of which there are at most this many."""


@consistent
def entity(
    workspace: Workspace,
    word: str | Sequence[str],
    other: str | Sequence[str] | None = None,
    *,
    period: str | None = None,
    since: str | datetime | None = None,
    until: str | datetime | None = None,
    lexicon: str | Path | None = None,
    exact: bool = False,
    figure: str | Path | None = None,
) -> dict[str, pl.DataFrame]:
    """Describe a word, a phrase or several spellings, period by period, and compare it with an `other`.

    In a large workspace, all but the frequency comes from a sample of the slots, unless `exact`.
    """
    from topictide.change.mentions import Mentions
    from topictide.change.passages import Entity
    from topictide.change.profile import comparison, profile
    from topictide.change.sentiment import Scorer, report_gaps
    from topictide.change.timeline import Timeline
    from topictide.figures import check_ending, save
    from topictide.figures.change import entity_figure

    if figure:
        check_ending(figure)
    timeline, scorer = Timeline.of(workspace, since, until), Scorer.of(workspace, lexicon)
    entities = [Entity.of(timeline, name) for name in (word, other) if name is not None]
    if len(entities) == 2 and entities[0].forms == entities[1].forms:
        raise TopictideError(f"{word!r} and {other!r} are stored as the same word.\nName two that differ.")
    periods = timeline.periods(period, PERIODS)
    read = [Mentions.read(timeline, one, periods, scorer, exact=exact) for one in entities]
    report_gaps(pl.concat(one.passages for one in read))
    profiles = [profile(one) for one in read]
    sections = {name: pl.concat(one[name] for one in profiles) for name in profiles[0]}
    if other is not None:
        sections["comparison"] = comparison(*read)
    if figure:
        save(entity_figure(workspace, sections), figure)
    return sections
