"""Turn a file into blocks of valid UTF-8."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from topictide.core.errors import TopictideError
from topictide.readers.options import MAX_RECORD_BYTES, ReadOptions
from topictide.readers.sources import Source

# No decoder yields a lone surrogate, so it tells a bad byte from a U+FFFD that the file already held.
_BAD_BYTE = "\udcff"
_STEP = 2**17  # small enough to stay in the processor's cache


def _mark(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return _BAD_BYTE * (error.end - error.start), error.end


codecs.register_error("topictide.mark", _mark)


def _count_lines(data: bytes) -> int:
    """Count line breaks, many times as fast as bytes.count."""
    codes = np.frombuffer(data, np.uint8)
    return sum(int(np.count_nonzero(codes[at : at + _STEP] == 10)) for at in range(0, len(data), _STEP))


@dataclass(frozen=True)
class Block:
    data: bytes
    line: int
    """The line of the file on which the block starts, from 1."""
    replaced: int = 0
    """Bad bytes replaced since the last block."""


class Text:
    """A file's text, from which a cutter takes whole records."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.pending = b""
        """What has been read and not yet taken."""
        self.ended = False
        self.line = 1
        """The line on which `pending` starts."""
        self._ahead = b""
        self._replaced = 0
        self._options = options
        self._steps = self._decode(source)

    def read(self, size: int) -> None:
        """Add at least `size` bytes to what is pending, or all that are left."""
        self.pending = b"".join(self._parts(size))

    def read_lines(self, size: int) -> None:
        """Read on to the end of a line.

        A line above the limit on a record loses its remainder, and is still long enough to be refused.
        """
        parts, room = self._parts(size), MAX_RECORD_BYTES
        while not self.ended and not parts[-1].endswith(b"\n"):
            step, end, self._ahead = self._next().partition(b"\n")
            if room >= 0 or end:
                parts.append(step + end)
                room -= len(step)
        if self.ended and not next(filter(None, reversed(parts)), b"\n").endswith(b"\n"):
            parts.append(b"\n")
        self.pending = b"".join(parts)

    def take(self, size: int) -> Block:
        block = Block(self.pending[:size], self.line, self._replaced)
        self.pending = self.pending[size:]
        self.line += _count_lines(block.data)
        self._replaced = 0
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

    def _decode(self, source: Source) -> Iterator[bytes]:
        returns_end_lines = None
        for step in self._transcoded(source):
            if returns_end_lines is None:
                step = step.removeprefix(codecs.BOM_UTF8)
                returns_end_lines = bool(re.match(rb"[^\r\n]*+\r++[^\n]", step))  # as Excel for Mac writes
            if returns_end_lines:
                step = step.replace(b"\r", b"\n")
            yield step.replace(b"\0", b" ") if b"\0" in step else step

    def _transcoded(self, source: Source) -> Iterator[bytes]:
        for step in _decoded(source, self._options):
            if isinstance(step, bytes):
                yield step
                continue
            if _BAD_BYTE in step and not self._options.replace_bad_bytes:
                raise _undecodable(source, self._options, _first_bad_line(source, self._options))
            self._replaced += step.count(_BAD_BYTE)
            yield step.replace(_BAD_BYTE, "\ufffd").encode(errors="replace")


def _decoded(source: Source, options: ReadOptions) -> Iterator[bytes | str]:
    """Yield text, or the bytes themselves where they are sound UTF-8, which saves encoding them again."""
    codec = codecs.lookup(options.encoding)
    decoder = codec.incrementaldecoder("topictide.mark")
    with source.open() as stream:
        try:
            while step := stream.read(_STEP):
                if codec.name != "utf-8":
                    yield decoder.decode(step)
                    continue
                whole = decoder.getstate()[0] + step
                text = "" if whole.isascii() else decoder.decode(step)
                yield text if _BAD_BYTE in text else whole[: len(whole) - len(decoder.getstate()[0])]
            yield decoder.decode(b"", final=True)
        except UnicodeError as error:  # UTF-16 with no byte order mark
            raise _undecodable(source, options, 1) from error


def _first_bad_line(source: Source, options: ReadOptions) -> int:
    line = 1
    for step in _decoded(source, options):
        before, bad, _ = (step.decode() if isinstance(step, bytes) else step).partition(_BAD_BYTE)
        line += before.count("\n")
        if bad:
            break
    return line


def _undecodable(source: Source, options: ReadOptions, line: int) -> TopictideError:
    return TopictideError(
        f"{source.name} is not valid {options.encoding} text (line {line}).\nName its encoding with "
        "--encoding: usually cp932 for Japanese, cp1252 for Western European, or utf-16 for Excel's "
        '"Unicode Text". If none fits, --replace-bad-bytes reads the rest and counts what it replaces.'
    )
