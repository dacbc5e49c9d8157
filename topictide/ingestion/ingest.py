"""`ingest` and its dry run."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import msgspec
import polars as pl

from graphstore.catalog.tables import SOURCES
from topictide.errors import TopictideError
from topictide.ingestion import journal
from topictide.ingestion.staging import Staging
from topictide.ingestion.suppression import Suppression
from topictide.progress import log
from topictide.slots import Calendar, choose_width, count_minutes, ladder_width, zone
from topictide.workers import Workers

if TYPE_CHECKING:
    from topictide.readers import ReadOptions
    from topictide.workspace import Workspace

LANGUAGE_SAMPLE = 2_000
SHOWN_TWEETS = 5


@dataclass(frozen=True)
class Ingested:
    """What became of the records. `read` is the sum of the others."""

    read: int
    stored: int
    duplicate: int
    rejected: int
    ignored: int
    suppressed: int


def ingest(
    workspace: Workspace,
    *sources: Any,
    slot: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Ingested:
    """Store the tweets of files, folders or data frames. `options` are those of `ReadOptions`."""
    from topictide.ingestion.accounting import read_all
    from topictide.words import Lexicon

    workers, width = Workers(jobs, scheduler), slot and ladder_width(slot)
    with workspace.writing(create=True):
        catalog, staging = workspace.catalog, Staging(workspace.folder)
        recorded = workspace.calendar if catalog.fact("calendar") else None
        if recorded and width and width != recorded.width:
            raise TopictideError(
                f"This workspace has slots of {recorded.width}.\n"
                f"Leave out --slot, or change them first with `topictide rebuild --slot {width}`."
            )
        reading, listed = _read_options(options, recorded), Lexicon.load(workspace.folder)
        if recorded and listed != workspace.lexicon:
            log.warning("The word lists have changed. `topictide rebuild` applies them.")
        before = sum(workspace.slot_sizes().values())
        try:
            suppression = Suppression.load(catalog)
            accounts = read_all(
                sources,
                reading,
                staging.add,
                workers=workers,
                suppression=suppression,
                rejected_in=workspace.folder,
            )
            staging.flush()
            calendar = recorded or Calendar(width or choose_width(staging.minutes(), reading.tz), reading.tz)
            if not recorded and not width:
                log.info("Chose slots of %s. `topictide rebuild --slot WIDTH` changes that.", calendar.width)
            journal.plan(workspace, staging, calendar)
        except BaseException:
            staging.clear()
            raise
        with catalog.transaction():
            kept = sorted({*(catalog.fact("kept") or ()), *(name for own in accounts for name in own.kept)})
            catalog.record(job=journal.WRITING, calendar=asdict(calendar), kept=kept)
            if not recorded:
                catalog.record(lexicon=msgspec.to_builtins(listed, order="deterministic"))
            now = datetime.now(UTC)
            files = {(own.name, own.digest): own.read for own in accounts}
            catalog.put(
                SOURCES,
                [
                    {"name": name, "digest": mark, "records": read, "ingested": now}
                    for (name, mark), read in files.items()
                ],
            )
        journal.complete(workspace, staging, workers)
        stored = sum(workspace.slot_sizes().values()) - before
    total = sum((account.counts for account in accounts), Counter[str]())
    return Ingested(
        read=sum(account.read for account in accounts),
        stored=stored,
        duplicate=total["accepted"] - stored,
        rejected=total["rejected"],
        ignored=total["ignored"],
        suppressed=total["suppressed"],
    )


def preview(
    workspace: Workspace, *sources: Any, slot: str | None = None, jobs: int | None = None, **options: Any
) -> dict[str, pl.DataFrame]:
    """Show how `ingest` would read the sources, and store nothing."""
    from topictide.ingestion.accounting import read_all
    from topictide.words import Lexicon, tokenise

    recorded = workspace.calendar if workspace.exists and workspace.catalog.fact("calendar") else None
    reading = _read_options(options, recorded)
    minutes: pl.DataFrame | None = None
    sample: pl.DataFrame | None = None

    def look(tweets: pl.DataFrame) -> None:
        nonlocal minutes, sample
        minutes = count_minutes(tweets["time"], minutes)
        sample = tweets if sample is None else pl.concat([sample, tweets])
        sample = sample.bottom_k(LANGUAGE_SAMPLE, by=pl.col("id").hash())

    accounts = read_all(
        sources, reading, look, workers=Workers(jobs), suppression=Suppression(), rejected_in=None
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


def _read_options(options: dict[str, Any], recorded: Calendar | None) -> ReadOptions:
    from topictide.readers import ReadOptions

    given = {name: value for name, value in options.items() if value is not None}
    keep = given.pop("keep", ())
    reading = ReadOptions(
        **({"tz": recorded.tz} if recorded else {}) | given,
        keep=(keep,) if isinstance(keep, str) else tuple(keep),
    )
    zone(reading.tz)
    return reading
