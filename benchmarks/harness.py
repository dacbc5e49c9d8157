"""What every benchmark needs: the real data, a clock, and a page to publish on."""

import os
import platform
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import psutil

PAGES = Path(__file__).parent.parent / "docs" / "performance"

T = TypeVar("T")


def data() -> Path:
    """Return the folder of real data, or stop and say how to name it."""
    if not (folder := os.environ.get("TOPICTIDE_DATA")):
        sys.exit("Skipped: set TOPICTIDE_DATA to the folder of real data.")
    return Path(folder)


@dataclass(frozen=True)
class Timed(Generic[T]):
    value: T
    wall: float
    cpu: float
    """Seconds of all this process's threads."""


def timed(work: Callable[[], T]) -> Timed[T]:
    wall, cpu = time.perf_counter(), time.process_time()
    value = work()
    return Timed(value, time.perf_counter() - wall, time.process_time() - cpu)


@dataclass(frozen=True)
class Ran:
    wall: float
    mib: float
    """The most memory that the program and its workers held together."""
    output: str


def program(*arguments: object, module: str = "cli") -> Ran:
    """Run `topictide`, or another module, as a user would."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen([sys.executable, "-m", module, *map(str, arguments)], stdout=output)
        while True:
            with suppress(psutil.TimeoutExpired):
                process.wait(0.1)
                break
            with suppress(psutil.NoSuchProcess):  # a worker may end between the listing and the measuring
                peak = max(
                    peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True)))
                )
        wall = time.perf_counter() - start
        if process.returncode:
            sys.exit(f"{module} {arguments[0]} failed.")
        output.seek(0)
        return Ran(wall, peak / 2**20, output.read())


def table(rows: Sequence[Mapping[str, object]]) -> str:
    """Write rows as a Markdown table."""

    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 3}f}"
        return f"{value:,}" if type(value) is int else "" if value is None else str(value)

    columns = list(dict.fromkeys(name for row in rows for name in row))
    lines = [columns, ["---"] * len(columns), *([cell(row.get(name)) for name in columns] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def publish(name: str, title: str, *blocks: str) -> None:
    """Print a benchmark's method and tables, and write them to its page of the docs."""
    machine = (
        f"{os.cpu_count()} {platform.machine()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}"
    )
    page = "\n\n".join([f"# {title}", f"Written by `python -m benchmarks.{name}` on {machine}.", *blocks])
    PAGES.mkdir(exist_ok=True)
    (PAGES / f"{name}.md").write_text(page + "\n", encoding="utf-8")
    print(page)
