"""`ingest --dry-run`."""

from dataclasses import field
from typing import Any, Unpack

import polars as pl

from topictide.core.options import IngestOptions, listed
from topictide.core.results import Result
from topictide.core.slots import (
    Calendar,
    Timescale,
    choose_width,
    count_minutes,
    ladder_width,
    without_outliers,
)
from topictide.core.stores import Stores
from topictide.core.workers import Workers
from topictide.corpus import ngrams
from topictide.corpus.ingest import read_options
from topictide.corpus.suppression import Suppression
from topictide.words import Lexicon, tokenise

LANGUAGE_SAMPLE = 2_000
SHOWN_TWEETS = 5


class Preview(Result):
    """How files would be read. N-grams have only `files`. The figure is the tweets over time."""

    files: pl.DataFrame
    span: pl.DataFrame | None = None
    languages: pl.DataFrame | None = None
    tweets: pl.DataFrame | None = None
    volume: pl.DataFrame | None = field(default=None, repr=False)
    scale: Timescale | None = None


def preview(
    workspace: Stores,
    *sources: Any,
    jobs: int | None = None,
    **options: Unpack[IngestOptions],
) -> Preview:
    """Show how `ingest` would read the sources, and store nothing.

    >>> workspace.preview("posts.csv").files["rejected"].item()
    0
    """
    from topictide.corpus.accounting import find_files, read_all

    slot, around = options.pop("slot", None), listed(options.pop("around", None))
    found = find_files(sources)
    if ngrams.chosen(named := [source for _, source in found], around):
        return Preview(
            files=ngrams.preview_ngrams(workspace, named, around=around, slot=slot, lang=options.get("lang"))
        )
    recorded = workspace.calendar if workspace.exists and workspace.catalog.fact("calendar") else None
    reading = read_options(workspace, options)
    minutes: pl.DataFrame | None = None
    sample: pl.DataFrame | None = None

    def look(tweets: pl.DataFrame) -> None:
        nonlocal minutes, sample
        minutes = count_minutes(tweets["time"], minutes)
        sample = tweets if sample is None else pl.concat([sample, tweets])
        sample = sample.bottom_k(LANGUAGE_SAMPLE, by=pl.col("id").hash())

    accounts = read_all(
        found, reading, look, workers=Workers(jobs), suppression=Suppression(), rejected_in=None
    )
    assert minutes is not None and sample is not None
    sample = sample.sort(pl.col("id").hash())
    minutes = minutes.filter(pl.col("time").is_in(list(without_outliers(dict(minutes.rows())))))
    lexicon = Lexicon.stored(workspace) if recorded else Lexicon.load(workspace.folder)
    one_slot = pl.zeros(sample.height, eager=True)
    sample = sample.hstack(tokenise(sample["text"], sample["source_lang"], lexicon, one_slot))
    width = recorded.width if recorded else ladder_width(slot) if slot else choose_width(minutes, reading.tz)
    files = [
        {
            "file": own.name,
            "read": own.read,
            "posts": own.posts,
            "rejected": own.counts["rejected"],
            "ignored": own.counts["ignored"],
            "columns": own.reading,
        }
        for own in accounts
    ]
    shares = sample["lang"].value_counts(normalize=True, name="share")
    calendar = recorded or Calendar(width, reading.tz)
    volume = minutes.group_by(calendar.slots(minutes["time"])).agg(pl.sum("tweets")).sort("slot")
    return Preview(
        files=pl.DataFrame(files),
        span=minutes.select(first=pl.min("time"), last=pl.max("time"), slot=pl.lit(width)),
        languages=shares.sort("share", "lang", descending=[True, False]).head(10),
        tweets=sample.head(SHOWN_TWEETS).sort("time").select("time", "author_name", "lang", "text", "words"),
        volume=volume,
        scale=Timescale(calendar, volume["slot"][0], calendar.ends(volume["slot"])[-1]),
    )
