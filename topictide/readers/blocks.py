"""A file's text as blocks of whole records, in UTF-8, which the parsers take."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from topictide.readers.options import MAX_RECORD_BYTES, ReadOptions
from topictide.readers.sources import Source


@dataclass(frozen=True)
class Block:
    data: bytes
    line: int
    """The line of the file on which the block starts, from 1."""


class Text:
    """A file's text, from which a cutter takes whole records."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.pending = b""
        """What has been read and not yet taken."""
        self.ended = False
        self.line = 1
        """The line on which `pending` starts."""
        self._ahead = b""
        self._steps = _steps(source, options)

    def read(self, size: int) -> None:
        """Add at least `size` bytes to what is pending, or all that are left."""
        self.pending = b"".join(self._parts(size))

    def read_lines(self, size: int, room: int = MAX_RECORD_BYTES) -> None:
        """Read on to the end of a line. One longer than `room` loses its remainder, and stays too long."""
        parts = self._parts(size)
        while not self.ended and not parts[-1].endswith(b"\n"):
            step, end, self._ahead = self._next().partition(b"\n")
            if room >= 0 or end:
                parts.append(step + end)
                room -= len(step)
        if self.ended and not next(filter(None, reversed(parts)), b"\n").endswith(b"\n"):
            parts.append(b"\n")
        self.pending = b"".join(parts)

    def take(self, size: int) -> Block:
        block = Block(self.pending[:size], self.line)
        self.pending = self.pending[size:]
        self.line += int(np.count_nonzero(np.frombuffer(block.data, np.uint8) == ord("\n")))
        return block

    def _parts(self, size: int) -> list[bytes]:
        parts = [self.pending]
        while size > 0 and not self.ended:
            parts.append(self._next())
            size -= len(parts[-1])
        return parts

    def _next(self) -> bytes:
        step, self._ahead = self._ahead or next(self._steps, None), b""
        self.ended = step is None
        return step or b""


def _steps(source: Source, options: ReadOptions) -> Iterator[bytes]:
    returns_end_lines = None
    for step in map(str.encode, source.text(options)):
        if returns_end_lines is None:
            returns_end_lines = bool(re.match(rb"[^\r\n]*+\r++[^\n]", step))  # as Excel for Mac writes
        yield (step.replace(b"\r", b"\n") if returns_end_lines else step).replace(b"\0", b" ")
