"""Turn a file into blocks of valid UTF-8."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass

from topictide.errors import TopictideError
from topictide.readers.options import MAX_RECORD_BYTES, ReadOptions
from topictide.readers.sources import Source

# No decoder yields a lone surrogate, so it tells a bad byte from a U+FFFD that the file already held.
_BAD_BYTE = "\udcff"
_STEP = 2**16  # small enough to stay in the processor's cache


def _mark(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return _BAD_BYTE * (error.end - error.start), error.end


codecs.register_error("topictide.mark", _mark)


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
        self._replaced = 0
        self._name = source.name
        self._options = options
        self._steps = self._decode(source)

    def read(self, size: int) -> None:
        """Add at least `size` bytes to what is pending, or all that are left."""
        parts = [self.pending]
        while size > 0 and not self.ended:
            parts.append(self._next(parts))
            size -= len(parts[-1])
        self.pending = b"".join(parts)

    def read_lines(self, size: int) -> int:
        """Read on, and return where the last whole line ends.

        A line above the limit on a record loses the rest of its bytes, and is still long enough to be refused.
        """
        self.read(size)
        while not self.ended and len(self.pending) - self.pending.rfind(b"\n") > MAX_RECORD_BYTES + 1:
            while not self.ended and b"\n" not in (step := self._next([self.pending])):
                pass
            if not self.ended:
                self.pending += step[step.index(b"\n") :]
        if self.ended and self.pending and not self.pending.endswith(b"\n"):
            self.pending += b"\n"
        return self.pending.rfind(b"\n") + 1

    def take(self, size: int) -> Block:
        block = Block(self.pending[:size], self.line, self._replaced)
        self.pending = self.pending[size:]
        self.line += block.data.count(b"\n")
        self._replaced = 0
        return block

    def _next(self, before: list[bytes]) -> bytes:
        text = next(self._steps, None)
        if text is None:
            self.ended = True
            return b""
        if bad := text.count(_BAD_BYTE):
            if not self._options.replace_bad_bytes:
                lines = sum(part.count(b"\n") for part in before) + text.count("\n", 0, text.index(_BAD_BYTE))
                raise self._undecodable(self.line + lines)
            self._replaced += bad
            text = text.replace(_BAD_BYTE, "\ufffd")
        return text.encode().replace(b"\0", b" ")

    def _decode(self, source: Source) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(self._options.encoding)("topictide.mark")
        with source.open() as stream:
            try:
                text = decoder.decode(stream.read(_STEP)).removeprefix("\ufeff")
                # Excel for Mac ends lines with a carriage return alone.
                returns_end_lines = re.match(r"[^\r\n]*+\r++[^\n]", text)
                while True:
                    yield text.replace("\r", "\n") if returns_end_lines else text
                    if not (step := stream.read(_STEP)):
                        break
                    text = decoder.decode(step)
                yield decoder.decode(b"", final=True)
            except UnicodeError as error:  # UTF-16 with no byte order mark
                raise self._undecodable(self.line) from error

    def _undecodable(self, line: int) -> TopictideError:
        return TopictideError(
            f"{self._name} is not valid {self._options.encoding} text (line {line}). Name its encoding with "
            "--encoding: usually cp932 for Japanese, cp1252 for Western European, or utf-16 for Excel's "
            '"Unicode Text". If none fits, --replace-bad-bytes reads the rest and counts what it replaces.'
        )
