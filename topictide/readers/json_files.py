"""Cut JSON into records: one to a line, or the objects of an array or of an indented file."""

import io
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise

import msgspec
import numpy as np

from topictide.core.errors import TopictideError
from topictide.readers.blocks import Block, Text
from topictide.readers.json_records import first_rows, nesting, read_records
from topictide.readers.options import MAX_DOCUMENT_BYTES, MAX_RECORD_BYTES, ReadOptions
from topictide.readers.paths import Record
from topictide.readers.raw import Raw
from topictide.readers.sources import Source

# A personal archive assigns its array to a JavaScript variable.
_ASSIGNMENT = rb"\s*(?:var\s+)?[A-Za-z_][\w.]*\s*=\s*(?=\[)"
_COMMENTS = rb"(?:\s*+(?://|#|```)[^\n]*+\n)*+"
_ARRAY = re.compile(rb"%s(?:%s)?\s*(?=\[[\s\[]*+(?:[{\]]|\Z))" % (_COMMENTS, _ASSIGNMENT))
_INDENTED = re.compile(rb'\s*\{(?:[^\n]*+(?<!\})(?<!\}\r)\n[ \t]+|\s*\n\s*)"')
_BETWEEN = b" \t\r\n,[];"

Records = tuple[list[bytes], Callable[[int], int]]
"""Records, and a way to find the line of each."""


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
        parts = _cut_objects(text, source, MAX_RECORD_BYTES if array else MAX_DOCUMENT_BYTES, size)
    else:
        parts = _cut_lines(text, size)
    first: list[Record] | None = None
    for part in parts:
        yield partial(_read, part, first, options)
        if first is None and (text.pending or not text.ended):
            first = first_rows(part()[0])


def _read(part: Callable[[], Records], first: list[Record] | None, options: ReadOptions) -> Raw:
    return read_records(*part(), first or [], options)


def _cut_lines(text: Text, size: int) -> Iterator[Callable[[], Records]]:
    while text.pending or not text.ended:
        # Small blocks stay in the processor's cache, and are never copied into one large one.
        blocks, room = [], size
        while room > 0 and (text.pending or not text.ended):
            text.read_lines(1, MAX_DOCUMENT_BYTES)
            blocks.append(text.take(len(text.pending)))
            room -= len(blocks[-1].data)
        if room < size:
            yield partial(_lines, blocks)


def _run_together(start: bytes) -> bool:
    """Tell whether a collector has written its records with no line break between them."""
    depths = nesting(start.lstrip().partition(b"\n")[0], b"{", b"}")[1]
    return bool((depths[:-1] == 0).any() and depths.min() == 0)


def _lines(blocks: list[Block]) -> Records:
    lines: list[bytes] = []
    for block in blocks:
        lines += io.BytesIO(block.data)  # several times as fast as bytes.split
    return lines, lambda row: blocks[0].line + row


def _cut_objects(text: Text, source: Source, limit: int, size: int) -> Iterator[Callable[[], Records]]:
    """Cut after each outermost closing brace, which needs no parsing and ignores the array around it."""
    while text.pending or not text.ended:
        text.read(max(size, len(text.pending)))
        positions, depths = nesting(text.pending, b"{", b"}")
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
            yield partial(_objects, text.take(end), [0, *edges, end])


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


def _objects(block: Block, edges: list[int]) -> Records:
    """Return the objects, and whatever else stands between them so that it is rejected and not lost."""
    records, starts = [], []
    for index, (start, end) in enumerate(pairwise(edges)):
        part = block.data[start:end]
        if record := part if index % 2 else part.strip(_BETWEEN):
            records.append(record)
            starts.append(start if index % 2 else end - len(part.lstrip(_BETWEEN)))
    breaks = cache(lambda: np.flatnonzero(np.frombuffer(block.data, np.uint8) == ord("\n")))
    return records, lambda row: block.line + int(np.searchsorted(breaks(), starts[row]))
