"""`ingest --dry-run`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from topictide import ngrams
from topictide.ingestion.ingest import read_options
from topictide.ingestion.suppression import Suppression
from topictide.slots import choose_width, count_minutes, ladder_width
from topictide.workers import Workers

if TYPE_CHECKING:
    from topictide.workspace import Workspace

LANGUAGE_SAMPLE = 2_000
SHOWN_TWEETS = 5


def preview(
    workspace: Workspace,
    *sources: Any,
    slot: str | None = None,
    around: Sequence[str] = (),
    jobs: int | None = None,
    **options: Any,
) -> dict[str, pl.DataFrame]:
    """Show how `ingest` would read the sources, and store nothing."""
    from topictide.ingestion.accounting import find_files, read_all
    from topictide.words import Lexicon, tokenise

    found = find_files(sources)
    if ngrams.chosen(named := [source for _, source in found], around):
        return ngrams.preview_ngrams(workspace, named, around=around, slot=slot, lang=options.get("lang"))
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
    lexicon = workspace.lexicon if recorded else Lexicon.load(workspace.folder)
    sample = sample.hstack(tokenise(sample["text"], sample["source_lang"], lexicon))
    width = recorded.width if recorded else ladder_width(slot) if slot else choose_width(minutes, reading.tz)
    files = [
        {
            "file": own.name,
            "read": own.read,
            "posts": own.posts,
            "rejected": own.counts["rejected"],
            "ignored": own.counts["ignored"],
            "columns": ", ".join(f"{role}: {column}" for role, column in own.columns.items()),
        }
        for own in accounts
    ]
    shares = sample["lang"].value_counts(normalize=True, name="share")
    return {
        "files": pl.DataFrame(files),
        "span": minutes.select(first=pl.min("time"), last=pl.max("time"), slot=pl.lit(width)),
        "languages": shares.sort("share", "lang", descending=[True, False]).head(10),
        "tweets": sample.head(SHOWN_TWEETS)
        .sort("time")
        .select("time", "author_name", "lang", "text", "words"),
    }
