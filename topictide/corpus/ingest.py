"""`ingest`: from files to slots."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import reduce
from typing import TYPE_CHECKING, Any, Unpack

from graphstore.catalog import Catalog
from graphstore.catalog.tables import SOURCES
from topictide.core.errors import TopictideError
from topictide.core.options import IngestOptions, listed
from topictide.core.progress import log
from topictide.core.slots import Calendar, choose_width, ladder_width
from topictide.core.stores import CLEARING, WRITING, Stores
from topictide.core.workers import Workers
from topictide.corpus import journal, ngrams
from topictide.corpus.create import created
from topictide.corpus.derived import refresh_derived
from topictide.corpus.outdated import drop_outdated, fitting_calendar
from topictide.corpus.staging import Staging
from topictide.corpus.suppression import Suppression
from topictide.corpus.word_lists import adopt_word_lists
from topictide.readers import ReadOptions
from topictide.words import Lexicon

if TYPE_CHECKING:
    from topictide.corpus.accounting import Account
    from topictide.readers import Source

LARGE_BYTES = 10_000_000
"""Files this large are likely to need workers, which can start while the files are read."""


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
    workspace: Stores,
    *sources: Any,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Unpack[IngestOptions],
) -> Ingested:
    """Store the tweets of files, folders or data frames.

    Google Books n-grams are stored as counts by year, all of them or those `around` some words.

    >>> Workspace("study").ingest("posts.csv", tz="Asia/Tokyo").rejected
    0
    """
    from topictide.corpus.accounting import find_files

    slot, around = options.pop("slot", None), listed(options.pop("around", None))
    files = find_files(sources)
    if ngrams.chosen(found := [source for _, source in files], around):
        return Ingested(
            **ngrams.ingest_ngrams(workspace, found, around=around, slot=slot, lang=options.get("lang"))
        )
    return store_files(workspace, files, read_options(workspace, options), slot, Workers(jobs, scheduler))


def store_files(
    workspace: Stores,
    files: Sequence[tuple[Account, Source]],
    reading: ReadOptions,
    slot: str | None,
    workers: Workers,
) -> Ingested:
    from topictide.corpus.accounting import read_all

    width = slot and ladder_width(slot)
    with created(workspace).writing():
        ngrams.refuse(workspace, "take tweets")
        workers.check(workspace.config)
        catalog, staging = workspace.catalog, Staging(workspace.folder)
        recorded = workspace.calendar if catalog.fact("calendar") else None
        if recorded and width and width != recorded.width:
            raise TopictideError(
                f"This workspace has slots of {recorded.width}.\n"
                f"Leave out --slot, or change them first with `topictide rebuild --slot {width}`."
            )
        listed = Lexicon.load(workspace.folder) if recorded else adopt_word_lists(workspace.folder)
        if recorded and listed != Lexicon.stored(workspace):
            log.warning("The word lists have changed. `topictide rebuild` applies them.")
        before = workspace.slot_sizes()
        try:
            suppression = Suppression.load(catalog)
            if sum(file.size or 0 for _, file in files) > LARGE_BYTES:
                workers.prepare(
                    "topictide.corpus.slot_writing",
                    "topictide.topics.fitting",
                    "topictide.topics.methods.walk",
                )
            accounts = read_all(
                files,
                reading,
                staging.add,
                workers=workers,
                suppression=suppression,
                rejected_in=workspace.folder,
                take_back=staging.clear,
            )
            staging.flush()
            if not recorded:
                calendar = Calendar(width or choose_width(staging.minutes, reading.tz), reading.tz)
            else:
                calendar = recorded if width else fitting_calendar(workspace, staging)
            if calendar != recorded and not width:
                log.info("Chose slots of %s. `topictide rebuild --slot WIDTH` changes that.", calendar.width)
            if afresh := bool(recorded and calendar != recorded):
                journal.plan_afresh(workspace, staging, calendar, before)
            else:
                journal.plan(workspace, staging, calendar)
        except BaseException:
            staging.clear()
            raise
        with catalog.transaction():
            catalog.record(job=CLEARING if afresh else WRITING, calendar=asdict(calendar))
            if not recorded:
                catalog.record(lexicon=asdict(listed), width_chosen=not width)
            _record_files(catalog, accounts)
        journal.complete(workspace, staging, workers)
        after = workspace.slot_sizes()
        stored = sum(after.values()) - sum(before.values())
        if afresh:
            refresh_derived(workspace, workers)
        elif stored:
            drop_outdated(workspace, [slot for slot, _ in after.items() - before.items()])
        _report_outliers(workspace, stored)
    total = sum((account.counts for account in accounts), Counter[str]())
    return Ingested(
        read=sum(account.read for account in accounts),
        stored=stored,
        duplicate=total["accepted"] - stored,
        rejected=total["rejected"],
        ignored=total["ignored"],
        suppressed=total["suppressed"],
    )


def _report_outliers(workspace: Stores, stored: int) -> None:
    sizes, usual = workspace.slot_sizes(), workspace.usual_sizes()
    if stored and (far := sorted(sizes.keys() - usual.keys())):
        days = list(dict.fromkeys(f"{slot:%Y-%m-%d}" for slot in far))
        log.warning(
            "Outliers: %s of the tweets are dated far from all the others, on %s. They are stored, and left out "
            "of the span and of analyses unless --since or --until takes them in.",
            f"{sum(sizes[slot] for slot in far):,}",
            ", ".join(days if len(days) < 5 else [days[0], "…", days[-1]]),
        )


def read_options(workspace: Stores, options: Mapping[str, Any]) -> ReadOptions:
    """Read options as a user gives them. The zone is the workspace's unless they name one."""
    recorded = workspace.exists and workspace.catalog.fact("calendar")
    given = {name: value for name, value in options.items() if value is not None}
    keep = given.pop("keep", ())
    zone = {"tz": recorded["tz"]} if recorded else {}
    return ReadOptions(**zone | given, keep=listed(keep))


def _record_files(catalog: Catalog, accounts: list[Account]) -> None:
    from topictide.corpus.accounting import widest

    rows = {
        (own.name, own.digest): {
            "name": own.name,
            "digest": own.digest,
            "records": own.read,
            "ingested": datetime.now(UTC),
        }
        for own in accounts
    }
    catalog.put(SOURCES, list(rows.values()))
    known: dict[str, Any] = dict.fromkeys(catalog.fact("kept") or (), "text") | (
        catalog.fact("kept_types") or {}
    )
    kinds = reduce(widest, (own.kept for own in accounts), known)
    catalog.record(kept=sorted(kinds), kept_types=dict(sorted(kinds.items())))
