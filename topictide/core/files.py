"""Writing files: whole or not at all, and never over one that topictide did not write."""

import errno
import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from topictide.core.digests import digest
from topictide.core.errors import TopictideError
from topictide.core.progress import log

NO_ROOM = {
    errno.ENOSPC: "Free some space on that disk",
    errno.EDQUOT: "Free some space within your quota",
    errno.EFBIG: "Raise the limit on the size of files (`ulimit -f`), or use another disk,",
}


def partial_of(path: Path) -> Path:
    """Name the place where a file is written until it is whole."""
    return path.with_name(f".topictide-partial-{path.name}")


@contextmanager
def needing_room(path: Path) -> Iterator[None]:
    """Explain a full disk or a limit on the size of files."""
    try:
        yield
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise TopictideError(
            f"There is no room to write {path}: {error.strerror}.\n"
            f"Nothing is lost. {NO_ROOM[error.errno]} and run the command again."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path to write to, which takes the place of `path` once it is whole and on the disk."""
    partial = partial_of(path)
    with needing_room(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


Recogniser = Callable[[Path], bool]


def check_replaceable(path: Path, recognise: Recogniser | None = None) -> None:
    """Refuse a path that holds anything but what topictide wrote there.

    The user's cache keeps a checksum of each output. Where it has none, as for a file from another
    machine, `recognise` may know the file by its content.
    """
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    if path.is_file() and (receipt := _receipt(path)).is_file():
        if receipt.read_text(encoding="ascii") == _checksum(path):
            return
        cause = "has changed since topictide wrote it"
    elif path.is_file() and recognise and recognise(path):
        return
    else:
        cause = "exists, and is not known as topictide's own"
    raise TopictideError(
        f"{path} {cause}, so it is left as it is.\nName another file, or delete that one first."
    )


@contextmanager
def output_file(path: Path, recognise: Recogniser | None = None, *, editable: bool = False) -> Iterator[Path]:
    """Like `replacing`, for a path that the user names.

    An `editable` file that is known only by `recognise` may hold the user's own changes, so a copy is kept.
    """
    check_replaceable(path, recognise)
    with replacing(path) as partial:
        yield partial
        checksum = _checksum(partial)
        unproven = editable and path.is_file() and path.stat().st_size and not _receipt(path).is_file()
        if unproven and (old := _checksum(path)) != checksum:
            copy = shutil.copy2(path, path.with_stem(f"{path.stem}-replaced-{old[:8]}"))
            log.warning("%s may hold changes of yours, so the old file is kept as %s.", path, copy)
    # Without a cache to write to, the file is only harder to replace.
    with suppress(OSError, TopictideError), replacing(_receipt(path)) as partial:
        partial.write_text(checksum, encoding="ascii")


def _receipt(path: Path) -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("topictide") / "written" / digest(os.fsencode(path.resolve()))


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
