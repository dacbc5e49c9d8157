"""List the sources behind what a user names: files, folders, zip files, standard input and data frames."""

import os
import re
import sys
import weakref
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import webencodings

from topictide.core.config import SETTINGS_FILE
from topictide.core.errors import TopictideError
from topictide.core.own_files import is_rejected
from topictide.readers import ngrams
from topictide.readers.archives import Archive
from topictide.readers.frames import as_polars, is_workbook
from topictide.readers.names import names_text
from topictide.readers.options import ReadOptions
from topictide.readers.sources import Source, spooled

_COMPRESSED = r"(\.(gz|bz2|xz|zst|zstd))?$"
_DATA = re.compile(r"\.(csv|tsv|tab|json|jsonl|ndjson|parquet|pq|xlsx|xlsm|xls|ods|zip)" + _COMPRESSED, re.I)
# Collectors also write tweets.txt, stream.log, part-00000 and tweets.2013-08-10.
_PERHAPS_DATA = re.compile(r"(^[^.]+|\.(txt|log|dat|out|[\d_-]+))" + _COMPRESSED, re.I)
_ARCHIVE_TWEETS = re.compile(r"^((community-)?tweets?(-part\d+)?|\d{4}_\d\d)\.js" + _COMPRESSED, re.I)
_BESIDE_OUTBOX = ("actor.json", "bookmarks.json", "likes.json")  # in Mastodon's archive
_HIDDEN = (".", "~$", "__MACOSX", "_SUCCESS")
_FEW_MEMBERS = 100

_ZipOpener = Callable[[], AbstractContextManager[zipfile.ZipFile]]


def expand(sources: Any, *, may_be_empty: bool = False) -> list[Source]:
    """Return one source for each file or data frame, in a fixed order.

    `may_be_empty` is for folders that are still being filled. They may hold no data yet, and an archive
    that is not yet whole is passed over.
    """
    several = isinstance(sources, Iterable) and not isinstance(sources, str) and not _is_frame(sources)
    return [
        source for one in (sources if several else [sources]) for source in _expand_one(one, may_be_empty)
    ]


def _is_frame(given: object) -> bool:
    return type(given).__name__ in ("DataFrame", "LazyFrame", "Table") or hasattr(given, "to_parquet")


def _expand_one(given: Any, may_be_empty: bool) -> list[Source]:
    if isinstance(given, Source):
        return [given]
    if _is_frame(given):
        return [Source("the data frame", None, as_polars(given))]
    if not isinstance(given, str | os.PathLike):
        raise TopictideError(f"A {type(given).__name__} cannot be ingested.\nGive a path or a data frame.")
    if str(given) == "-":
        return _unzipped(spooled("standard input", sys.stdin.buffer))
    path = Path(given).expanduser()
    try:
        if path.is_dir():
            found = _chosen(dict(_walk(path)), may_be_empty)
        elif path.is_fifo():
            with path.open("rb") as pipe:
                found = _unzipped(spooled(str(path), pipe))
        elif _ARCHIVE_TWEETS.match(path.name):
            beside = map(path.with_name, Archive.FILES)
            found = [_in_archive(_file(path), [_file(one) if one.is_file() else None for one in beside])]
        else:
            found = _unzipped(_file(path))
    except FileNotFoundError as error:
        raise TopictideError(f"{error.filename} does not exist.\nCheck the path.") from None
    except OSError as error:
        raise TopictideError(f"{error.filename or path} cannot be read: {error.strerror}.") from error
    if not found and not may_be_empty:
        raise TopictideError(
            f"{path} holds no CSV, TSV, JSON, Parquet or Excel file.\nIf its files have other endings, "
            "name the files themselves."
        )
    return found


def _file(path: Path) -> Source:
    return Source(str(path), path.stat().st_size, lambda: path.open("rb"))


def _walk(folder: Path) -> Iterator[tuple[PurePosixPath, Source]]:
    def fail(error: OSError) -> None:
        raise error

    for parent, folders, files in os.walk(folder, onerror=fail):
        # People keep their posts beside a workspace's files, so the folder that they name is read anyway.
        folders[:] = [
            name
            for name in folders
            if not (name.startswith(_HIDDEN) or Path(parent, name, SETTINGS_FILE).exists())
        ]
        for path in (Path(parent, name) for name in files):
            with suppress(FileNotFoundError):  # a collector may rename a file after it is listed
                if path.is_file() and not is_rejected(path):
                    yield PurePosixPath(path.relative_to(folder).as_posix()), _file(path)


def _unzipped(source: Source) -> list[Source]:
    if not source.opening().startswith((b"PK\3\4", b"PK\5\6")) or is_workbook(source):
        return [source]
    with ExitStack() as closing:
        archive = closing.enter_context(_open_zip(source))
        opener: _ZipOpener = partial(_open_zip, source)
        if len(archive.infolist()) > _FEW_MEMBERS:
            # Reading a long directory again for each member takes quadratic time, so this zip stays open.
            opener = lambda: nullcontext(archive)  # noqa: E731
            weakref.finalize(opener, closing.pop_all().close)
        members = {
            PurePosixPath(member.filename): Source(
                f"{source.name}/{member.filename}", member.file_size, partial(_member, opener, member)
            )
            for member in archive.infolist()
            if not member.is_dir()
        }
    workspaces = {path.parent for path in members if path.name == SETTINGS_FILE}
    return _chosen({path: member for path, member in members.items() if workspaces.isdisjoint(path.parents)})


@contextmanager
def _open_zip(source: Source) -> Iterator[zipfile.ZipFile]:
    with source.open_seekable() as stream, zipfile.ZipFile(stream) as archive:
        yield archive


@contextmanager
def _member(opener: _ZipOpener, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    with opener() as archive:
        try:
            opened = archive.open(member)
        except RuntimeError as error:
            raise TopictideError(
                f"{member.filename} is encrypted, or zipped in an unusual way.\n"
                "Unpack the zip file and name the folder."
            ) from error
        with opened:
            yield opened


def _chosen(files: Mapping[PurePosixPath, Source], may_be_unfinished: bool = False) -> list[Source]:
    """Pick the files of a folder or zip file that may hold posts."""
    chosen = []
    for path, source in sorted(files.items()):
        if any(part.startswith(_HIDDEN) for part in path.parts):
            continue
        if _ARCHIVE_TWEETS.match(path.name):
            chosen.append(_in_archive(source, [files.get(path.with_name(name)) for name in Archive.FILES]))
        elif path.name == "tweets.csv" and path.parent / "data/js/tweet_index.js" in files:
            continue  # a Grailbird archive's poorer copy of its own tweets
        elif path.name in _BESIDE_OUTBOX and path.with_name("outbox.json") in files:
            continue
        else:
            with suppress(TopictideError) if may_be_unfinished else nullcontext():
                if _DATA.search(path.name) or (_PERHAPS_DATA.search(path.name) and _opens_like_data(source)):
                    chosen += _unzipped(source)
    return chosen


def _opens_like_data(source: Source) -> bool:
    if ngrams.kind(source):
        return True
    opening = webencodings.decode(source.opening(), "utf-8")[0].lstrip()
    header = re.split("[,;\t|]", opening.partition("\n")[0])
    return bool(re.match(r'[\[\s]*\{\s*"', opening)) or (len(header) > 1 and names_text(header))


def _in_archive(tweets: Source, beside: Iterable[Source | None]) -> Source:
    scripts = ("".join(file.text(ReadOptions(replace_bad_bytes=True))) if file else "" for file in beside)
    return replace(tweets, archive=Archive.read(*scripts))
