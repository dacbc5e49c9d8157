"""`breakpoints`, and the breaks that are stored in the graph."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Unpack, get_args

import polars as pl

from graphstore.catalog.tables import LABELS
from graphstore.errors import BusyError
from graphstore.schema.change import BREAKPOINT
from graphstore.store import Part
from topictide.core.bundles import blocks
from topictide.core.cache import Cache
from topictide.core.errors import TopictideError, check_choice
from topictide.core.options import SeriesOptions
from topictide.core.progress import log
from topictide.core.results import Drawable
from topictide.core.runs import ID, consistent, optional_run
from topictide.core.slots import Timescale, slot_id
from topictide.core.stores import Stores
from topictide.queries.hiding import without_hidden_words
from topictide.studies.change import describing, detecting
from topictide.studies.change.sentiment import Scorer
from topictide.studies.change.subjects import read_subject
from topictide.studies.change.timeline import Timeline

Detector = Literal["calibrated", "akcora"]
METHODS = get_args(Detector)


@dataclass(frozen=True)
class Found:
    name: str
    breaks: pl.DataFrame
    curve: pl.DataFrame
    """What to draw them on: a `value` of each `column` at each `time`, and perhaps a `fitted` one."""


class Breaks(pl.DataFrame, Drawable):
    """A data frame of breaks, whose figure draws them on the subject's curve."""

    found: Found
    scale: Timescale | None
    tz: str


def breakpoints(
    workspace: Stores,
    subject: str | None = None,
    *,
    series: Any = None,
    method: Detector = "calibrated",
    since: str | datetime | None = None,
    until: str | datetime | None = None,
    run: str | None = None,
    lexicon: str | Path | None = None,
    store: bool = True,
    **reading: Unpack[SeriesOptions],
) -> Breaks:
    """Find where the stream, a word, a lineage or a series changes. No rows is a normal answer.

    `index` is the first point of the new segment, from 0. The default method's breaks of the stream or a
    word, over all time, are stored.

    >>> chart = workspace.breakpoints("veldmere", store=False).figure()
    """
    check_choice("method", method, Detector)
    usual = method == METHODS[0] and not since and not until
    if series is not None:
        if subject or not usual:
            raise TopictideError(
                "A series stands by itself.\nLeave out the word, --method, --since and --until."
            )
        found = _of_series(series, reading)
    elif reading:
        raise TopictideError(
            f"--{min(reading).replace('_', '-')} says how to read a series.\nName one with --series FILE."
        )
    else:
        before = workspace.tweets_digest()
        found = find(workspace, subject, method, since, until, run, lexicon)
        # Stored breaks belong to no run, so they must have all their words.
        hides = workspace.catalog.rows(LABELS, kind="hide")
        if store and usual and not hides and not ID.fullmatch(found.name):
            try:
                _store(workspace, found.name, found.breaks, before)
            except BusyError:
                log.warning("Another command is writing to this workspace, so the breaks are not stored.")
    breaks = Breaks(found.breaks)
    breaks.found, breaks.tz = found, reading.get("tz") or "UTC"
    breaks.scale = workspace.timescale() if series is None else None
    return breaks


def _of_series(source: Any, reading: Mapping[str, Any]) -> Found:
    from topictide.readers.series import read_series

    return Found("", *detecting.in_series(read_series(source, **reading), reading.get("tz") or "UTC"))


@consistent
def find(
    workspace: Stores,
    name: str | None = None,
    method: str = METHODS[0],
    since: str | datetime | None = None,
    until: str | datetime | None = None,
    run: str | None = None,
    lexicon: str | Path | None = None,
) -> Found:
    run = optional_run(workspace, named["run"] if (named := ID.fullmatch(name or "")) else run)
    subject = read_subject(Timeline.of(workspace, since, until), name)
    if method == "akcora":
        places = detecting.akcora(subject, Scorer.of(workspace, lexicon))
    else:
        places = detecting.calibrated(subject)
    hiding = None if named else run  # What is asked for by its id is shown, even if it is hidden.
    described = without_hidden_words(workspace, hiding, describing.with_words(subject, places))
    breaks = describing.with_tweets(subject, described, hiding)
    breaks = describing.with_events(subject, describing.with_topics(subject, breaks, run))
    slots = subject.timeline.slots
    if subject.name:
        column = "Mentions per million words"
        values = 1e6 * subject.mentions[:, 1] / slots["tokens"].clip(1).to_numpy()
    else:
        column = "Tweets" if slots["tweets"].sum() > 2 * slots.height else "Words"
        values = slots["tweets" if column == "Tweets" else "tokens"].to_numpy()
    return Found(
        subject.name, breaks, pl.DataFrame({"time": slots["slot"], "column": column, "value": values})
    )


def store_breakpoints(workspace: Stores) -> pl.DataFrame:
    """Find and store the breaks of the whole stream, unless those stored are of the same tweets."""
    with workspace.writing():
        stored = stored_breakpoints(workspace)
        if stored.is_empty():
            stream = read_subject(Timeline.of(workspace), None)
            kept = Cache(workspace, "breaks") if blocks(workspace.slot_sizes())[1:] else None
            breaks = describing.with_words(stream, detecting.calibrated(stream), kept)
            if kept:
                kept.prune()
            _store(workspace, "", breaks, workspace.tweets_digest())
        return stored_breakpoints(workspace)


def stored_breakpoints(workspace: Stores) -> pl.DataFrame:
    """Return the stored breaks of the whole stream. There are none once the tweets have changed."""
    rows = workspace.store.read(BREAKPOINT).filter(subject="")
    return rows.filter(digest=workspace.tweets_digest()).drop("id", "subject", "digest").sort("time")


def _store(workspace: Stores, subject: str, breaks: pl.DataFrame, found_in: str) -> None:
    if workspace.read_only:
        return
    with workspace.writing():
        if workspace.tweets_digest() != found_in:
            return
        ids = pl.Series([f"{slot_id(time)}/{subject}" for time in breaks["time"]], dtype=pl.String)
        new = breaks.with_columns(id=ids, subject=pl.lit(subject), digest=pl.lit(found_in))
        others = workspace.store.read(BREAKPOINT).filter(pl.col("subject") != subject, digest=found_in)
        workspace.store.write(
            [Part({BREAKPOINT: BREAKPOINT.conform(pl.concat([others, BREAKPOINT.conform(new)]))})]
        )
