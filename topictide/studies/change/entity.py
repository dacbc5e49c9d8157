"""`entity`: how a word's context and sentiment change over time."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import polars as pl

from topictide.core.errors import TopictideError
from topictide.core.results import Result
from topictide.core.runs import consistent
from topictide.core.slots import Timescale
from topictide.core.stores import Stores
from topictide.studies.change.emotions import baseline
from topictide.studies.change.mentions import Mentions
from topictide.studies.change.passages import Entity
from topictide.studies.change.sentiment import Scorer, report_gaps
from topictide.studies.change.timeline import Timeline

PERIODS = 24
"""By default, periods are the finest of which there are at most this many."""


class EntityProfile(Result):
    """One or two entities by period. The figure stacks their frequency, senses, drift and sentiment."""

    periods: pl.DataFrame
    neighbours: pl.DataFrame
    senses: pl.DataFrame
    sense_shares: pl.DataFrame
    emotions: pl.DataFrame
    comparison: pl.DataFrame | None = None
    scale: Timescale


@consistent
def entity(
    workspace: Stores,
    word: str | Sequence[str],
    other: str | Sequence[str] | None = None,
    *,
    period: str | None = None,
    since: str | datetime | None = None,
    until: str | datetime | None = None,
    lexicon: str | Path | None = None,
    exact: bool = False,
) -> EntityProfile:
    """Describe a word, a phrase or several spellings, period by period, and compare it with an `other`.

    In a large workspace, all but the frequency comes from a sample of the slots, unless `exact`.

    >>> senses = workspace.entity("veldmere").senses
    """
    from topictide.studies.change.profile import comparison, profile

    timeline, scorer = Timeline.of(workspace, since, until), Scorer.of(workspace, lexicon)
    entities = [Entity.of(timeline, name) for name in (word, other) if name is not None]
    if len(entities) == 2 and entities[0].matches.equals(entities[1].matches):
        raise TopictideError(f"{word!r} and {other!r} match the same tweets.\nName two that differ.")
    periods = timeline.periods(period, PERIODS)
    read = [Mentions.read(timeline, one, periods, scorer, exact=exact) for one in entities]
    report_gaps(pl.concat(one.passages for one in read))
    rates = baseline(workspace, scorer)
    profiles = [profile(one, rates) for one in read]
    sections = {name: pl.concat(one[name] for one in profiles) for name in profiles[0]}
    if other is not None:
        sections["comparison"] = comparison(*read)
    return EntityProfile(**sections, scale=workspace.timescale())
