"""The files that topictide puts in a workspace's folder unasked, told by their content from the user's own.

The default workspace is the current folder, so a name alone proves nothing.
"""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path, PurePath

from topictide.core.digests import digest
from topictide.core.files import partial_of
from topictide.core.progress import log

REJECTED_FOLDER = "rejected"
_REJECTED_NAME = re.compile(r".*-[0-9a-f]{6}\.jsonl")
_REJECTED_START = re.compile(rb'\{"line":\w+,"reason":"')
_REPORT_NAME = re.compile(r"report(-\d+)?\.html")
_REPORT_HEADER = ' · topictide</title>\n</head>\n<body>\n<header class="top">'.encode()
_OPENING_BYTES = 1 << 17


def is_report(path: Path) -> bool:
    return _REPORT_HEADER in _opening(path).replace(b"\r", b"")


def report_options(path: Path) -> tuple[str, bool] | None:
    """Return the run of a report and whether it quotes tweets, if it says."""
    found = re.search(
        r'<meta name="topictide" content="([^" ]+)( --tweets)?">', _opening(path).decode(errors="replace")
    )
    return (found[1], bool(found[2])) if found else None


def report_path(folder: Path) -> Path:
    """Return `report.html`, or if that is the user's, the first of `report-2.html`… that is not."""
    paths = (folder / ("report.html" if number == 1 else f"report-{number}.html") for number in count(1))
    return next(path for path in paths if not path.exists() or is_report(path))


def is_rejected(path: Path) -> bool:
    """Tell whether a file lists the records that an ingest rejected."""
    return bool(_REJECTED_NAME.fullmatch(path.name) and _REJECTED_START.match(_opening(path)))


def rejected_path(folder: Path, source: str) -> Path:
    """Name the file for one source's rejected records."""
    stem = re.sub(r"[^\w.-]", "_", PurePath(source).name)[-60:]
    home = next(own for own in _rejected_folders(folder) if own.is_dir() or not own.exists())
    return home / f"{stem}-{digest(source)[:6]}.jsonl"


def remove_own_files(folder: Path) -> None:
    """Delete the reports and rejected records in a workspace's folder, either of which may quote anyone."""
    for path in sorted(folder.glob("report*.html")):
        if _REPORT_NAME.fullmatch(path.name) and is_report(path):
            path.unlink()
            log.info("Removed %s. `topictide report` writes it again.", path)
    for path in folder.glob(partial_of(Path("report*.html")).name):
        path.unlink()
    for home in _rejected_folders(folder):
        own = [path for path in home.glob("*.jsonl") if is_rejected(path)]
        for path in own:
            path.unlink()
        if own and not home.is_symlink() and not any(home.iterdir()):
            home.rmdir()


def _rejected_folders(folder: Path) -> Iterator[Path]:
    """The second is for a user who has a plain file of the first name."""
    return (folder / name for name in (REJECTED_FOLDER, f"topictide-{REJECTED_FOLDER}"))


def _opening(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_OPENING_BYTES)
