"""`ingest`: from files to slots."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from graphstore.catalog import Catalog
from graphstore.catalog.tables import SOURCES
from graphstore.schema.change import BREAKPOINT
from graphstore.store import Part
from topictide import ngrams
from topictide.errors import TopictideError
from topictide.ingestion import journal
from topictide.ingestion.staging import Staging
from topictide.ingestion.suppression import Suppression
from topictide.progress import log
from topictide.readers import ReadOptions
from topictide.slots import Calendar, choose_width, ladder_width
from topictide.words import Lexicon
from topictide.workers import Workers

if TYPE_CHECKING:
    from topictide.ingestion.accounting import Account
    from topictide.readers import Source
    from topictide.workspace import Workspace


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
    around: Sequence[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Ingested:
    """Store the tweets of files, folders or data frames. `options` are those of `ReadOptions`.

    Google Books n-grams are stored as counts by year, all of them or those `around` some words.
    """
    from topictide.ingestion.accounting import find_files

    files = find_files(sources)
    if ngrams.chosen(found := [source for _, source in files], around):
        return Ingested(
            **ngrams.ingest_ngrams(workspace, found, around=around, slot=slot, lang=options.get("lang"))
        )
    return store_files(workspace, files, read_options(workspace, options), slot, Workers(jobs, scheduler))


def store_files(
    workspace: Workspace,
    files: Sequence[tuple[Account, Source]],
    reading: ReadOptions,
    slot: str | None,
    workers: Workers,
) -> Ingested:
    from topictide.ingestion.accounting import read_all

    width = slot and ladder_width(slot)
    with workspace.writing(create=True):
        ngrams.refuse(workspace, "take tweets")
        catalog, staging = workspace.catalog, Staging(workspace.folder)
        recorded = workspace.calendar if catalog.fact("calendar") else None
        if recorded and width and width != recorded.width:
            raise TopictideError(
                f"This workspace has slots of {recorded.width}.\n"
                f"Leave out --slot, or change them first with `topictide rebuild --slot {width}`."
            )
        listed = Lexicon.load(workspace.folder)
        if recorded and listed != workspace.lexicon:
            log.warning("The word lists have changed. `topictide rebuild` applies them.")
        before = sum(workspace.slot_sizes().values())
        try:
            suppression = Suppression.load(catalog)
            accounts = read_all(
                files,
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
            catalog.record(job=journal.WRITING, calendar=asdict(calendar))
            if not recorded:
                catalog.record(lexicon=asdict(listed))
            _record_files(catalog, accounts, reading.keep)
        journal.complete(workspace, staging, workers)
        stored = sum(workspace.slot_sizes().values()) - before
        if stored:
            workspace.store.write([Part({BREAKPOINT: BREAKPOINT.empty()})])
    total = sum((account.counts for account in accounts), Counter[str]())
    return Ingested(
        read=sum(account.read for account in accounts),
        stored=stored,
        duplicate=total["accepted"] - stored,
        rejected=total["rejected"],
        ignored=total["ignored"],
        suppressed=total["suppressed"],
    )


def read_options(workspace: Workspace, options: dict[str, Any]) -> ReadOptions:
    """Read options as a user gives them. The zone is the workspace's unless they name one."""
    recorded = workspace.exists and workspace.catalog.fact("calendar")
    given = {name: value for name, value in options.items() if value is not None}
    keep = given.pop("keep", ())
    zone = {"tz": recorded["tz"]} if recorded else {}
    return ReadOptions(**zone | given, keep=(keep,) if isinstance(keep, str) else tuple(keep))


def _record_files(catalog: Catalog, accounts: list[Account], kept: tuple[str, ...]) -> None:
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
    catalog.record(kept=sorted({*(catalog.fact("kept") or ()), *kept}))
