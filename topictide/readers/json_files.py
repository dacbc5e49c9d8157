"""Cut JSON into records: one to a line, or the objects of an array or of an indented file."""

import io
import re
from collections.abc import Callable, Iterator
from functools import partial

import msgspec
import numpy as np

from topictide.core.errors import TopictideError
from topictide.readers.decoding import Block, Text
from topictide.readers.json_records import nesting, read_records
from topictide.readers.options import MAX_RECORD_BYTES, RECORD_TOO_LARGE, ReadOptions
from topictide.readers.raw import Raw
from topictide.readers.sources import Source

# A personal archive assigns its array to a JavaScript variable.
_ASSIGNMENT = rb"\s*(?:var\s+)?[A-Za-z_][\w.]*\s*=\s*(?=\[)"
_COMMENTS = rb"(?:\s*+(?://|#|```)[^\n]*+\n)*+"
_ARRAY = re.compile(rb"%s(?:%s)?\s*(?=\[[\s\[]*+(?:[{\]]|\Z))" % (_COMMENTS, _ASSIGNMENT))
_INDENTED = re.compile(rb'\s*\{(?:[^\n]*+(?<!\})(?<!\}\r)\n[ \t]+|\s*\n\s*)"')
_BETWEEN = b" \t\r\n,[];"

Owner = tuple[str | None, str | None]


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
        yield from _cut_objects(text, source, options, size)
        return
    while text.pending or not text.ended:
        # Small blocks stay in the processor's cache, and are never copied into one large one.
        blocks, room = [], size
        while room > 0 and (text.pending or not text.ended):
            text.read_lines(1)
            blocks.append(text.take(len(text.pending)))
            room -= len(blocks[-1].data)
        if room < size:
            yield partial(_read_lines, blocks, options, source.owner)


def _run_together(start: bytes) -> bool:
    """Tell whether a collector has written its records with no line break between them."""
    depths = nesting(start.lstrip().partition(b"\n")[0], b"{", b"}")[1]
    return bool((depths[:-1] == 0).any() and depths.min() == 0)


def _read_lines(blocks: list[Block], options: ReadOptions, owner: Owner) -> Raw:
    lines: list[bytes] = []
    for block in blocks:
        lines += io.BytesIO(block.data)  # several times as fast as bytes.split
    replaced = sum(block.replaced for block in blocks)
    return read_records(lines, lambda row: blocks[0].line + row, options, owner, replaced)


def _cut_objects(text: Text, source: Source, options: ReadOptions, size: int) -> Iterator[Callable[[], Raw]]:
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
        if len(rest) > MAX_RECORD_BYTES:
            raise TopictideError(
                f"{source.name}, line {_line(text, end)}: {RECORD_TOO_LARGE}, or its JSON is broken.\n"
                "Save the posts as one array, or one to a line."
            )
        if text.ended:
            if not _is_cut_short(rest.lstrip(_BETWEEN)):
                raise _broken(source, text, end)
            end = len(text.pending)
        if end:
            yield partial(_read_objects, text.take(end), [0, *edges, end], options, source.owner)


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


def _read_objects(block: Block, edges: list[int], options: ReadOptions, owner: Owner) -> Raw:
    """Read the objects, and whatever else stands between them so that it is rejected and not lost."""
    records, lines, line = [], [], block.line
    for index in range(len(edges) - 1):
        part = block.data[edges[index] : edges[index + 1]]
        if record := part if index % 2 else part.strip(_BETWEEN):
            records.append(record)
            lines.append(line + part.count(b"\n", 0, len(part) - len(part.lstrip(_BETWEEN))))
        line += part.count(b"\n")
    return read_records(records, lines.__getitem__, options, owner, block.replaced)
