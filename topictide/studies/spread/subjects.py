"""The counts of a word, a lineage or a series file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from graphstore.schema.corpus import SLOT, TWEET
from topictide.core.bundles import bundles
from topictide.core.errors import TopictideError
from topictide.core.progress import log
from topictide.core.runs import ID, consistent, is_story, parse_id
from topictide.core.stores import Stores
from topictide.queries.search import find, read_query
from topictide.queries.search.finding import nothing_matches, stored_forms
from topictide.queries.search.terms import Word
from topictide.queries.stories import story_row, tweet_stories
from topictide.queries.topics import lineage_rows, members
from topictide.queries.tweets import about, with_tweets
from topictide.studies.spread.counts import MOST_STEPS, WINDOWS, Counts, regular

DENSE = 30
"""Where the usual slot holds this many tweets, an empty one is a gap in their collection, and not a zero."""


def series_counts(source: Any, columns: Sequence[str], **reading: Any) -> list[Counts]:
    """Return the named columns of a series, or its first. `reading` is passed to `read_series`."""
    from topictide.readers.series import read_series

    rows = read_series(source, columns=columns, **reading)
    names = rows.columns[1:] if columns else rows.columns[1:2]
    if len(names) < rows.width - 1:
        log.info("Fitting the column %s. Choose another with --column.", names[0])
    file = Path(source).name.partition(".")[0] if isinstance(source, str | Path) else ""
    labels = {name: f"{file}: {name}" if file and rows.width > 2 else file or name for name in names}
    return [regular(rows.select("time", name), labels[name], reading.get("tz", "UTC")) for name in names]


@consistent
def subject_counts(workspace: Stores, subject: str) -> Counts:
    """Count the tweets of a query, story or lineage over the whole time of the workspace."""
    if is_story(subject):
        return _story_counts(workspace, subject)
    if ID.fullmatch(subject):
        return _lineage_counts(workspace, subject)
    if workspace.catalog.fact("ngrams"):
        return _ngram_counts(workspace, subject)
    found = find(workspace, subject).required()
    words = next(iter(found.forms), ())
    label = words[0] if found.units and words else subject.strip()

    def times(slots: list[datetime]) -> pl.Series:
        return found.tweets.filter(pl.col("slot").is_in(slots))["time"]

    return _counted(
        workspace, found.occurs["slot"], times, subject=label, label=label, kind="word", words=words
    )


def _ngram_counts(workspace: Stores, subject: str) -> Counts:
    query = read_query(workspace, subject)
    if not isinstance(query, Word):
        raise TopictideError("N-grams count only single words in full.\nName one word.")
    if not (forms := stored_forms(workspace, query)):
        raise nothing_matches(subject, query)
    words, uses = next(iter(forms)), pl.concat(forms.values()).group_by("slot").agg(pl.sum("count"))
    uses = workspace.store.read(SLOT, columns=["slot"]).join(
        uses, on="slot", how="left", maintain_order="left"
    )
    return replace(regular(uses.fill_null(0), words[0], workspace.calendar.tz), kind="word", words=words)


def _story_counts(workspace: Stores, id: str) -> Counts:
    label, in_story = story_row(workspace, id)["label"][0], tweet_stories(workspace, parse_id(id)[0], [id])

    def times(slots: list[datetime]) -> pl.Series:
        return in_story.filter(pl.col("slot").is_in(slots))["time"]

    return _counted(workspace, in_story["slot"].unique(), times, subject=id, label=label, kind="story")


def _lineage_counts(workspace: Stores, id: str) -> Counts:
    run, _, is_lineage = parse_id(id)
    topics = members(workspace, id)
    if not is_lineage:
        raise TopictideError(
            f"{id} is a topic, which lasts one slot.\nFit its lineage, {topics['lineage'][0]}."
        )

    def times(slots: list[datetime]) -> pl.Series:
        own = topics.filter(pl.col("slot").is_in(slots))
        return with_tweets(workspace, about(workspace, own), ["time"])["time"]

    label = lineage_rows(workspace, run).filter(lineage=id)["label"][0]
    return _counted(workspace, topics["slot"], times, subject=id, label=label, kind="lineage")


def _counted(
    workspace: Stores, slots: pl.Series, times: Callable[[list[datetime]], pl.Series], **names: Any
) -> Counts:
    """Count the `times` in some slots, in the shortest steps that the workspace's length and clock allow."""
    sizes, calendar = workspace.usual_sizes(), workspace.calendar
    filled = sorted(slot for slot, size in sizes.items() if size)
    ends = workspace.store.read(TWEET, slots={filled[0], filled[-1]}, columns=["time"])["time"].dt.epoch("s")
    first, last = ends[0], ends[-1]
    step = next((step for step in WINDOWS if (last - first) / step <= MOST_STEPS), WINDOWS[-1])
    origin = first // step * step
    values, tick = np.zeros((last - origin) // step + 1), 0
    for bundle in bundles({slot: sizes[slot] for slot in slots if slot in sizes}):
        seconds = times(bundle).dt.epoch("s").to_numpy()
        values += np.bincount((seconds - origin) // step, minlength=len(values))[: len(values)]
        tick = np.gcd.reduce(np.append(seconds - first, [tick, last - first]))
    if np.median(list(sizes.values())) >= DENSE:
        starts = pl.Series(filled)
        for end, start in zip(calendar.ends(starts).dt.epoch("s"), starts.dt.epoch("s")[1:], strict=False):
            values[-((origin - end) // step) : (start - origin) // step] = np.nan
    counts = Counts(values=values, origin=origin, step=step, tz=calendar.tz, **names)
    # Where times are whole minutes or days, the steps between them are empty for no reason of the subject's.
    coarse = max(
        window
        for window in (step, *WINDOWS)
        if window == step or (tick and tick % window == 0 == window % step)
    )
    if coarse == step:
        return counts
    return replace(
        counts, values=np.add.reduceat(values, np.arange(0, len(values), coarse // step)), step=coarse
    )
