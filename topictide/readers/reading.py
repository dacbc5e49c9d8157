"""Cut a source into pieces of work."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import polars as pl

from topictide.core.errors import TopictideError
from topictide.readers import csv_files, frames, json_files
from topictide.readers.archives import Archive
from topictide.readers.batch import Batch, finish
from topictide.readers.blocks import Text
from topictide.readers.hints import MissingColumnError
from topictide.readers.identity import FileIds
from topictide.readers.options import ReadOptions
from topictide.readers.raw import KEPT, Raw
from topictide.readers.sources import Source
from topictide.readers.survey import Settled, Survey

PIECE_BYTES = 8 * 2**20
_OPENING_BYTES = 2**16
_FIRST_LOOK_BYTES = 2**17

_OTHER_FILES = {
    b"%PDF": "a PDF file",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"7z\xbc\xaf": "a 7z archive",
    b"Rar!": "a RAR archive",
    b"SQLite format": "a SQLite database",
    b"ARROW1": "an Arrow file",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<?xml": "an XML file",
    b"version https://git-lfs": "a Git LFS pointer",
}


def pieces(
    source: Source, options: ReadOptions, size: int = PIECE_BYTES, *, trusting: bool = False
) -> Iterator[Callable[[], Batch]]:
    """Yield picklable calls that each read about `size` bytes of the source, in any process and order.

    A `FileIds` must then settle the ids of their tweets, in order. A `trusting` caller saves a pass over the source,
    but must read it again if the batches' surveys, taken together, are not plain.
    """
    try:
        settled = _settle(source, options, trusting)
        for read in _cut(source, options, size):
            yield partial(_batch, read, options, settled, source.archive)
    except MissingColumnError as error:
        raise TopictideError(f"{source.name} {error}") from None


def is_table(source: Source) -> bool:
    """Tell whether libraries parse a source, which leaves Python free, or else its records are JSON."""
    return isinstance(source.content, pl.DataFrame) or not json_files.is_json(source.opening())


def batches(source: Source, options: ReadOptions, size: int = PIECE_BYTES) -> Iterator[Batch]:
    """Read a source in this process. For a data frame, `rows` are its own."""
    ids, start = FileIds(), 0
    for piece in pieces(source, options, size):
        batch = piece()
        yield replace(batch, tweets=ids.settle(batch.tweets), rows=batch.rows + start)
        start += batch.tweets.height + batch.rejected.height + batch.ignored


def _batch(read: Callable[[], Raw], options: ReadOptions, settled: Settled, archive: Archive | None) -> Batch:
    batch = finish(read(), options, settled)
    return replace(batch, tweets=archive.complete(batch.tweets)) if archive else batch


def _cut(source: Source, options: ReadOptions, size: int) -> Iterator[Callable[[], Raw]]:
    if isinstance(source.content, pl.DataFrame):
        return frames.cut_frame(source.content, options, size)
    opening = source.opening()
    if opening.startswith(b"PAR1"):
        return frames.cut_parquet(source, options, size)
    if frames.is_workbook(source):
        return frames.cut_workbook(source, options, size)
    kinds = [kind for start, kind in _OTHER_FILES.items() if opening.startswith(start)]
    if kinds or opening[257:263] in (b"ustar\0", b"ustar "):
        raise TopictideError(
            f"{source.name} is {kinds[0] if kinds else 'a tar archive'}.\n"
            "Unpack or save its posts as CSV, JSON Lines, Parquet or xlsx, and ingest that."
        )
    text = Text(source, options)
    text.read(_OPENING_BYTES)
    if json_files.is_json(text.pending):
        # A JSON post takes many more bytes than a row, and each piece has a cost of its own.
        return json_files.cut(text, source, options, 2 * size)
    return csv_files.cut(text, options, size)


def _settle(source: Source, options: ReadOptions, trusting: bool) -> Settled:
    """Look at the start of a source, and go through all of it if that raises a question."""
    read = next(_cut(source, options, _FIRST_LOOK_BYTES), None)
    if read is None:
        return Settled(options.date_order)
    first = read()
    if first.fault and not first.notices and finish(first, options, Settled("dmy")).tweets.is_empty():
        raise MissingColumnError(first.fault)
    survey = Survey.of(first.posts)
    on_trust = trusting and survey.is_needed and survey.is_plain
    if survey.is_needed and not on_trust:
        survey = Survey()
        for read in _cut(source, replace(options, keep=("",)), PIECE_BYTES):
            survey.add(Survey.of(read().posts))
    settled = survey.settle(source.name, options.date_order)
    return replace(settled, notes=_unused(first.posts, options), on_trust=on_trust)


def _unused(posts: pl.DataFrame, options: ReadOptions) -> tuple[str, ...]:
    """Warn of a likely slip in a name. A JSON file has no header to check it against."""
    named = [(f"--keep {name}", pl.col(KEPT + name)) for name in options.kept]
    if options.id:
        named.append((f"--id {options.id}", pl.col("id")))
    if options.author:
        named.append((f"--author {options.author}", pl.coalesce("author", "author_name")))
    return tuple(
        f"The first records have nothing for {flag}."
        for flag, column in named
        if posts.height and not posts.select(column.count()).item()
    )
