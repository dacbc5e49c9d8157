"""One file or data frame, which can be read more than once whatever it came from."""

import bz2
import codecs
import gzip
import io
import lzma
import shutil
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, Any

import polars as pl
import webencodings
from backports import zstd

from topictide.core.errors import TopictideError
from topictide.readers.archives import Archive
from topictide.readers.identity import FileIds
from topictide.readers.options import ReadOptions

_STEP = 2**17  # small enough to stay in the processor's cache

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

# A file's first bytes name its compression, since standard input has no ending and endings can be wrong.
_DECOMPRESSORS: dict[tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ\0",): lzma.open,
    # Reddit's dumps are compressed with a window of 2 GiB, above the decoder's usual limit.
    (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"): partial(
        zstd.open, options={zstd.DecompressionParameter.window_log_max: 31}
    ),
}
_DAMAGE = (EOFError, OSError, lzma.LZMAError, zlib.error, zstd.ZstdError, zipfile.BadZipFile)


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    size: int | None
    """Bytes as stored; None for a data frame."""
    content: Opener | pl.DataFrame
    archive: Archive | None = None
    ids: FileIds | None = None
    """What its earlier lines left, where this is the next part of a growing file."""

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Give the decompressed bytes from their start."""
        assert callable(self.content)
        try:
            with self.content() as stream:
                magic = stream.read(6)
                stream.seek(0)
                matches = (opener for starts, opener in _DECOMPRESSORS.items() if magic.startswith(starts))
                with next(matches, nullcontext)(stream) as plain:
                    yield plain
        except _DAMAGE as error:
            if isinstance(error, OSError) and error.strerror:
                raise TopictideError(f"{self.name} cannot be read: {error.strerror}.") from error
            raise TopictideError(
                f"{self.name} is damaged or cut short ({error}).\n"
                "Copy it again, or decompress what is left of it and ingest that."
            ) from error

    def text(self, options: ReadOptions) -> Iterator[str]:
        """Yield the text a step at a time. A byte-order mark overrules the stated encoding."""
        encoding = webencodings.Encoding(options.encoding, codecs.lookup(options.encoding))
        errors = "replace" if options.replace_bad_bytes else "strict"
        with self.open() as stream:
            try:
                yield from webencodings.iter_decode(iter(partial(stream.read, _STEP), b""), encoding, errors)[
                    0
                ]
            except UnicodeError as error:
                where = "" if options.replace_bad_bytes else f" (line {self._first_bad_line(options)})"
                raise TopictideError(
                    f"{self.name} is not valid {options.encoding} text{where}.\nName its "
                    "encoding with --encoding: usually cp932 for Japanese, gb18030 for Chinese or cp1252 for "
                    "Western European. If none fits, --replace-bad-bytes reads the rest."
                ) from error

    def _first_bad_line(self, options: ReadOptions) -> int:
        line = 1
        for step in self.text(replace(options, replace_bad_bytes=True)):
            before, bad, _ = step.partition("\ufffd")
            line += before.count("\n")
            if bad:
                break
        return line

    def opening(self) -> bytes:
        """Return enough of the first bytes to tell what kind of file this is."""
        with self.open() as stream:
            return stream.read(4096)

    @contextmanager
    def open_seekable(self) -> Iterator[IO[bytes]]:
        """Open a format whose index is at its end, which a decompressor cannot jump to."""
        with self.open() as stream:
            if isinstance(stream, io.BufferedReader | io.BufferedRandom):
                yield stream
            else:
                with _copied(stream) as copy:
                    yield copy


def spooled(name: str, stream: IO[bytes]) -> Source:
    """Keep a pipe's bytes in a temporary file, since settling a whole column takes a pass of its own."""
    copy = _copied(stream)

    def rewound() -> AbstractContextManager[IO[bytes]]:
        copy.seek(0)
        return nullcontext(copy)

    weakref.finalize(rewound, copy.close)
    return Source(name, copy.seek(0, io.SEEK_END), rewound)


def _copied(stream: IO[bytes]) -> IO[bytes]:
    copy = tempfile.TemporaryFile()  # noqa: SIM115 - the caller owns it
    shutil.copyfileobj(stream, copy)
    copy.seek(0)
    return copy
