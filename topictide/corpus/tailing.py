"""What has been added to growing files since the last look."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from topictide.core.errors import TopictideError
from topictide.readers import Source, expand
from topictide.readers.identity import FileIds
from topictide.readers.paths import INVALID, decode

MOST_BYTES = 64 * 2**20
"""Of one file at one look, so that catching up with a long file takes no more memory than keeping up."""
TABLES = (".csv", ".tsv", ".tab")


@dataclass
class _File:
    size: int | None = None
    done: int = 0
    """How many bytes have been handed over."""
    opening: bytes = b""
    """The first line. It is a table's header, and it changes when the file is replaced by another."""
    ids: FileIds = field(default_factory=FileIds)


@dataclass
class Tail:
    """Files of lines are read as they grow. Others, such as compressed ones, once they stop growing."""

    paths: Sequence[Path]
    _files: dict[str, _File] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for path in self.paths:
            if not (path.is_file() or path.is_dir()):
                raise TopictideError(
                    f"{path} is not a file or a folder, so it cannot be followed.\nCheck the path."
                )

    def news(self) -> Iterator[Source]:
        for path in self.paths:
            for source in expand([path], may_be_empty=True):
                file = self._files.setdefault(source.name, _File())
                settled, file.size = file.size == source.size, source.size
                if not source.size or source.size == file.done:
                    continue
                if _is_lines(Path(source.name)):
                    if added := _added_lines(Path(source.name), file, settled):
                        yield Source(source.name, len(added), partial(io.BytesIO, added), ids=file.ids)
                elif settled:
                    file.done = source.size
                    yield source


def _is_lines(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return path.suffix.lower() in TABLES or stream.read(8).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{")


def _added_lines(path: Path, file: _File, settled: bool) -> bytes:
    """Return the whole records that are new, under the header if they are rows of a table."""
    with path.open("rb") as stream:
        opening = stream.readline(MOST_BYTES)
        if not opening.startswith(file.opening) or path.stat().st_size < file.done:
            file.done, file.ids = 0, FileIds()
        file.opening = opening
        stream.seek(file.done)
        added = stream.read(MOST_BYTES)
    is_table, end = path.suffix.lower() in TABLES, added.rfind(b"\n") + 1
    if is_table:
        end = _last_row_end(added, end)
    elif settled and decode(added[end:]) is not INVALID:
        end = len(added)  # the writer puts the line break before a record, not after it
    header = opening if is_table and file.done else b""
    file.done += end
    return header + added[:end] if added[:end].strip() else b""


def _last_row_end(rows: bytes, end: int) -> int:
    """A line break inside quotation marks is part of a text, and the rest of its row is still to come."""
    marks = rows.count(b'"', 0, end)
    while end and marks % 2:
        earlier = rows.rfind(b"\n", 0, end - 1) + 1
        marks, end = marks - rows.count(b'"', earlier, end), earlier
    return end
