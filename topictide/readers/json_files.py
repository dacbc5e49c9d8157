"""Cut JSON into records: one to a line, or the objects of an array or of an indented file."""

import io
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise

import msgspec
import numpy as np
from numpy.typing import NDArray

from topictide.core.errors import TopictideError
from topictide.readers.blocks import Block, Text
from topictide.readers.json_records import first_rows, read_records
from topictide.readers.options import MAX_DOCUMENT_BYTES, MAX_RECORD_BYTES, ReadOptions
from topictide.readers.paths import Record
from topictide.readers.raw import Raw
from topictide.readers.sample import SAMPLE_ROWS
from topictide.readers.sources import Source

# A personal archive assigns its array to a JavaScript variable.
_ASSIGNMENT = rb"\s*(?:var\s+)?[A-Za-z_][\w.]*\s*=\s*(?=\[)"
_COMMENTS = rb"(?:\s*+(?://|#|```)[^\n]*+\n)*+"
_ARRAY = re.compile(rb"%s(?:%s)?\s*(?=\[[\s\[]*+(?:[{\]]|\Z))" % (_COMMENTS, _ASSIGNMENT))
_INDENTED = re.compile(rb'\s*\{(?:[^\n]*+(?<!\})(?<!\}\r)\n[ \t]+|\s*\n\s*)"')
_BETWEEN = b" \t\r\n,[];"

_STEP = 2**19  # small blocks stay in the processor's cache, and are never copied into one large one

Part = tuple[Block, list[int] | None]
"""A block, and where each object in it starts and ends. None means one record to a line."""


def is_json(start: bytes) -> bool:
    """A part of a split file may start in the middle of a record, so the second line also counts."""
    second_line = start.lstrip().partition(b"\n")[2].lstrip().partition(b"\n")[0]
    return bool(start.lstrip().startswith(b"{") or _ARRAY.match(start) or _is_object(second_line))


def _is_object(line: bytes) -> bool:
    try:
        return bool(msgspec.json.decode(line, type=dict[str, msgspec.Raw]))
    except (msgspec.DecodeError, RecursionError):
        return False


def cut(text: Text, source: Source, options: ReadOptions, size: int) -> Iterator[Callable[[], Raw]]:
    if array := _ARRAY.match(text.pending):
        text.pending = re.sub(rb"\S", b" ", array[0]) + text.pending[array.end() :]
    if array or _INDENTED.match(text.pending) or _run_together(text.pending):
        parts = _cut_objects(
            text, source, MAX_RECORD_BYTES if array else MAX_DOCUMENT_BYTES, min(size, _STEP)
        )
    else:
        parts = _cut_lines(text)
    first: list[Record] | None = None
    while piece := list(_up_to(parts, size)):
        yield partial(_read, piece, first or [], options)
        if first is None and (text.pending or not text.ended):
            first = first_rows([record for part in piece[:SAMPLE_ROWS] for record in _records(*part)])


def _up_to(parts: Iterator[Part], size: int) -> Iterator[Part]:
    for part in parts:
        yield part
        if (size := size - len(part[0].data)) <= 0:
            return


def _read(parts: list[Part], first: list[Record], options: ReadOptions) -> Raw:
    lines = cache(lambda: [line for part in parts for line in _lines(*part)])
    records = [record for part in parts for record in _records(*part)]
    return read_records(records, lambda row: lines()[row], first, options)


def _records(block: Block, edges: list[int] | None) -> list[bytes]:
    """Return the objects, and whatever else stands between them so that it is rejected and not lost."""
    if edges is None:
        return list(io.BytesIO(block.data))  # several times as fast as bytes.split
    spans = (block.data[start:end] for start, end in pairwise(edges))
    return [record for at, span in enumerate(spans) if (record := span if at % 2 else span.strip(_BETWEEN))]


def _lines(block: Block, edges: list[int] | None) -> Iterator[int]:
    """Yield the line on which each of those records starts."""
    line = block.line
    for span in io.BytesIO(block.data) if edges is None else (block.data[a:b] for a, b in pairwise(edges)):
        if edges is None or (record := span.lstrip(_BETWEEN)):
            yield line if edges is None else line + span.count(b"\n", 0, len(span) - len(record))
        line += span.count(b"\n")


def _cut_lines(text: Text) -> Iterator[Part]:
    while text.pending or not text.ended:
        text.read_lines(1, MAX_DOCUMENT_BYTES)
        yield text.take(len(text.pending)), None


def _braces(data: bytes) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """Return the positions of the braces outside strings, and the depth after each."""
    codes = np.frombuffer(data, np.uint8)
    quotes = codes == ord('"')
    # A quote is escaped if an odd number of backslashes stand before it.
    after = np.flatnonzero(quotes[1:] & (codes[:-1] == ord("\\"))) + 1
    run = 1
    while len(after):
        quotes[after] = run % 2 == 0
        run += 1
        after = after[after >= run]
        after = after[codes[after - run] == ord("\\")]
    positions = np.flatnonzero((codes == ord("{")) | (codes == ord("}")))
    if len(positions):
        between = np.add.reduceat(quotes.view(np.uint8), np.append(0, positions), dtype=np.uint8)[:-1]
        positions = positions[np.cumsum(between) % 2 == 0]
    return positions, np.cumsum(np.where(codes[positions] == ord("{"), 1, -1))


def _run_together(start: bytes) -> bool:
    """Tell whether a collector has written its records with no line break between them."""
    depths = _braces(start.lstrip().partition(b"\n")[0])[1]
    return bool((depths[:-1] == 0).any() and depths.min() == 0)


def _cut_objects(text: Text, source: Source, limit: int, size: int) -> Iterator[Part]:
    """Cut after each outermost closing brace, which needs no parsing and ignores the array around it."""
    while text.pending or not text.ended:
        text.read(max(size, len(text.pending)))
        positions, depths = _braces(text.pending)
        opens = np.diff(depths, prepend=0) > 0
        starts, ends = positions[opens & (depths == 1)], positions[~opens & (depths == 0)] + 1
        edges = np.column_stack([starts[: len(ends)], ends]).ravel().tolist()
        end = edges[-1] if edges else 0
        rest = text.pending[end:]
        if len(depths) and depths.min() < 0:
            raise _broken(source, text, int(positions[depths.argmin()]))
        if len(rest) > limit:
            raise TopictideError(
                f"{source.name}, line {_line(text, end)}: the record is larger than the limit of "
                f"{limit // 2**20:,} MiB, or its JSON is broken.\nSave the posts as one array, or one to a line."
            )
        if text.ended:
            if not _is_cut_short(rest.lstrip(_BETWEEN)):
                raise _broken(source, text, end)
            end = len(text.pending)
        if end:
            yield text.take(end), [0, *edges, end]


def _is_cut_short(rest: bytes) -> bool:
    """Tell one unfinished record, which is rejected, from a fault that hides all the records after it."""
    try:
        msgspec.json.decode(rest, type=msgspec.Raw)
    except msgspec.DecodeError as error:
        return b"{" not in rest or "truncated" in str(error)
    except RecursionError:
        return True
    return True


def _line(text: Text, position: int) -> int:
    start = len(text.pending) - len(text.pending[position:].lstrip(_BETWEEN))
    return text.line + text.pending.count(b"\n", 0, start)


def _broken(source: Source, text: Text, position: int) -> TopictideError:
    return TopictideError(
        f"{source.name} has an unmatched quote or brace near line {_line(text, position)}, which hides the "
        "records after it.\nCorrect the JSON there."
    )
