"""Storing n-grams.

An n-gram has one count for a year, so reading it twice changes nothing. Each year is written in one step, with
the n-grams that it was built from. An interrupted job is therefore completed by running it again.
"""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import polars as pl

from graphstore.catalog.tables import SLOTS, SOURCES
from graphstore.schema.change import BREAKPOINT, NGRAM
from graphstore.store import Part
from topictide.core.digests import digest
from topictide.core.errors import TopictideError
from topictide.core.progress import log, progress
from topictide.core.slots import Calendar, ladder_width
from topictide.core.stores import Stores
from topictide.core.tabular import write_parquet
from topictide.corpus.create import created
from topictide.corpus.ngrams.year_graph import placed_words, year_graph
from topictide.corpus.word_lists import adopt_word_lists
from topictide.queries.ngrams import held
from topictide.readers.ngrams import kind, records
from topictide.words import Lexicon, query_forms

if TYPE_CHECKING:
    from topictide.readers import Source

YEARS = Calendar("1y")
WRITING, COMPLETE = "writing", "complete"
RECORD = ("text", "matches", "volumes", "lang")
SPILL_ROWS = 1_000_000


def ingest_ngrams(
    workspace: Stores,
    sources: Sequence[Source],
    *,
    around: Sequence[str] = (),
    slot: str | None = None,
    lang: str | None = None,
) -> dict[str, int]:
    """Store n-grams, or only those `around` some words. A record is one n-gram in one year."""
    _check_calendar(slot, None)
    with created(workspace).writing(), tempfile.TemporaryDirectory(prefix="topictide-") as scratch:
        catalog, counts, files = workspace.catalog, Counter[str](), []
        if catalog.fact("calendar") and not held(workspace):
            raise TopictideError(
                "This workspace holds tweets, and n-gram counts would drown them.\n"
                "Name a new folder with --workspace."
            )
        lexicon = Lexicon.stored(workspace) if held(workspace) else adopt_word_lists(workspace.folder)
        spill = _Spill(Path(scratch))
        with progress("Reading", "counts") as advance:
            for source in sources:
                before = counts["read"]
                for rows in _wanted(source, around, lang, lexicon, counts):
                    spill.add(rows)
                    advance(rows.height)
                read = counts["read"] - before
                mark = digest([source.size, read])
                files.append(
                    {"name": source.name, "digest": mark, "records": read, "ingested": datetime.now(UTC)}
                )
        spill.flush()
        if not spill.years:
            raise TopictideError(
                f"The files hold no plain n-gram{' with ' + ' or '.join(around) if around else ''}.\n"
                "Google splits them by their first word, so check that these are the right files."
            )
        stored = _write(workspace, lexicon, spill)
        catalog.put(SOURCES, files)
        if not any(kind(source) == "totals" for source in sources):
            log.info("Frequencies are shares of the stored words, in any year whose totals are not ingested.")
    kept = counts["read"] - counts["rejected"] - counts["ignored"]
    fates = {"stored": stored, "duplicate": kept - stored, "suppressed": 0}
    return fates | {name: counts[name] for name in ("read", "rejected", "ignored")}


def preview_ngrams(
    workspace: Stores,
    sources: Sequence[Source],
    *,
    around: Sequence[str] = (),
    slot: str | None = None,
    lang: str | None = None,
) -> pl.DataFrame:
    """Show how the files would be read, and store nothing."""
    _check_calendar(slot, None)
    files = []
    for source in sources:
        counts, years = Counter[str](), set[int]()
        for rows in _wanted(source, around, lang, Lexicon.load(workspace.folder), counts):
            years.update(rows["year"].unique())
        span = {"first": str(min(years, default="")), "last": str(max(years, default=""))}
        files.append({"file": source.name, "layout": kind(source), **counts, **span})
    return pl.DataFrame(files)


def rebuild_ngrams(workspace: Stores, slot: str | None = None, tz: str | None = None) -> None:
    """Apply the word lists to the stored n-grams."""
    _check_calendar(slot, tz)
    with workspace.writing():
        _write(workspace, Lexicon.load(workspace.folder))


def retokenise(workspace: Stores) -> None:
    """Make the words of the stored n-grams again, under the word lists that they were stored with."""
    _write(workspace, Lexicon.stored(workspace))


def _check_calendar(slot: str | None, tz: str | None) -> None:
    if Calendar(ladder_width(slot or YEARS.width), tz or YEARS.tz) != YEARS:
        raise TopictideError(
            "N-grams are kept by year, in UTC.\n"
            "Leave out --slot and --tz. `topictide entity --period 10y` reads them by decade."
        )


def _wanted(
    source: Source, around: Sequence[str], lang: str | None, lexicon: Lexicon, counts: Counter[str]
) -> Iterator[pl.DataFrame]:

    words = [around] if isinstance(around, str) else around
    forms = {form for word in words for form in query_forms(word, lexicon)}
    for rows in records(source, counts):
        rows = rows.with_columns(lang=pl.lit(lang or "en"))
        if around and kind(source) != "totals":
            grams = rows.select("text", "lang").unique()
            holding = pl.any_horizontal(
                False,
                *(
                    pl.col("word").filter(pl.col("word").is_in(form)).n_unique() == len(form)
                    for form in forms
                ),
            )
            found = placed_words(grams, lexicon).group_by("row").agg(holds=holding).filter("holds")
            kept = rows.join(grams[found["row"]], on="text", how="semi")
            counts["ignored"] += rows.height - kept.height
            rows = kept
        yield rows


class _Spill:
    """Files list each n-gram's years together. This turns them round on disk, so that one year is in memory."""

    def __init__(self, folder: Path) -> None:
        self.years: set[int] = set()
        self._folder = folder
        self._pending: list[pl.DataFrame] = []
        self._files: list[Path] = []

    def add(self, rows: pl.DataFrame) -> None:
        self._pending.append(rows)
        if sum(map(len, self._pending)) >= SPILL_ROWS:
            self.flush()

    def flush(self) -> None:
        if self._pending:
            rows, self._pending = pl.concat(self._pending).sort("year"), []
            self.years.update(rows["year"].unique())
            self._files.append(self._folder / f"{len(self._files)}.parquet")
            write_parquet(rows, self._files[-1], row_group_size=10_000)

    def year(self, year: int) -> pl.DataFrame:
        return pl.scan_parquet(self._files, glob=False).filter(year=year).select(RECORD).collect()


def _write(workspace: Stores, lexicon: Lexicon, spill: _Spill | None = None) -> int:
    """Merge the spilled years with the stored ones, or else write all again. Return how many records are new."""

    catalog, store, new = workspace.catalog, workspace.store, 0
    slots = {datetime(year, 1, 1, tzinfo=UTC) for year in (spill.years if spill else ())}
    # An interrupted rebuild leaves some years under the old word lists.
    if not spill or catalog.fact("ngrams") == WRITING:
        slots |= workspace.slot_sizes().keys()
    listed = msgspec.to_builtins(lexicon, order="deterministic")
    catalog.record(ngrams=WRITING, calendar=asdict(YEARS), lexicon=listed)
    store.write([Part({BREAKPOINT: BREAKPOINT.empty()})])
    with progress("Storing", "years", len(slots)) as advance:
        for slot in sorted(slots):
            stored = store.read(NGRAM, slots=[slot], columns=RECORD)
            grams = pl.concat([stored, spill.year(slot.year)]) if spill else stored
            grams = grams.group_by("text").agg(pl.all().max()).sort("text")
            store.write([year_graph(slot, grams, lexicon)])
            catalog.put(
                SLOTS, [{"slot": slot, "tweets": 0, "digest": digest([digest(grams), lexicon.digest])}]
            )
            new += grams.height - stored.height
            advance(1)
    catalog.record(ngrams=COMPLETE)
    return new
