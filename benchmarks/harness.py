"""What every benchmark needs: the real data, a clock, and a page to publish on."""

import os
import re
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import psutil

ROOT = Path(__file__).parent.parent
PAGES = ROOT / "docs" / "performance"
SECTIONS = {
    "what-happened": (
        "headline",
        "stories",
        "quality",
        "em_ablation",
        "languages",
        "lineage",
        "multislice",
        "news",
    ),
    "who-said-it": ("authors",),
    "who-disagreed": ("camps", "claims", "rivals"),
    "change-and-spread": ("breakpoints", "spread", "spread_forecasts"),
    "speed": ("main_job", "growth", "commands", "reading", "tokenising", "search", "explorer", "tweet_map"),
    "stores": ("neo4j_loading", "neo4j_bitcoin", "neo4j_kills", "crashes"),
}
"""The benchmarks that write each page, in the order of their sections."""

T = TypeVar("T")


def data(path: str = "") -> Path:
    """Return the folder of real data or a path in it, or stop and say what is missing."""
    if not (folder := os.environ.get("TOPICTIDE_DATA")):
        sys.exit("Skipped: set TOPICTIDE_DATA to the folder of real data.")
    if not (found := Path(folder, path)).exists():
        sys.exit(f"Skipped: there is no {found}. docs/performance.md names its source.")
    return found


@dataclass(frozen=True)
class Timed(Generic[T]):
    value: T
    wall: float
    cpu: float
    """Seconds of all this process's threads, and of the children that ended meanwhile."""


def timed(work: Callable[[], T]) -> Timed[T]:
    wall, cpu = time.perf_counter(), time.process_time() + children_cpu()
    value = work()
    return Timed(value, time.perf_counter() - wall, time.process_time() + children_cpu() - cpu)


@dataclass(frozen=True)
class Ran:
    wall: float
    mib: float
    """The most memory that the program and its workers held together."""
    output: str
    cpu: float
    """Seconds of the program and its workers."""


def children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def program(*arguments: object, module: str = "cli") -> Ran:
    """Run `topictide`, or another module, as a user would."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        start, cpu, peak = time.perf_counter(), children_cpu(), 0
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
        return Ran(wall, peak / 2**20, output.read(), children_cpu() - cpu)


def table(rows: Sequence[Mapping[str, object]]) -> str:
    """Write rows as a Markdown table."""

    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"
        return f"{value:,}" if type(value) is int else "" if value is None else str(value)

    columns = list(dict.fromkeys(name for row in rows for name in row))
    head, *body = (
        f"| {' | '.join(line)} |"
        for line in (columns, *([cell(row.get(name)) for name in columns] for row in rows))
    )
    return "\n".join([head, "|---" * len(columns) + "|", *body])


def span(values: Iterable[float], form: str = ".2f") -> str:
    """Write the least and the greatest value, or one if they read the same."""
    ordered = sorted(values)
    return "–".join(dict.fromkeys(format(value, form) for value in (ordered[0], ordered[-1])))


def publish(name: str, title: str, *blocks: str) -> None:
    """Print a benchmark's method and tables, and write them as its section of a page of the docs."""
    cores = os.cpu_count() or 1
    busy = ", shared with other work" if psutil.getloadavg()[0] > cores + 1 else ""
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    stamp = f"*`benchmarks.{name}`, version {version}, {cores} cores{busy}.*"
    nested = (f"#{block}" if block.startswith("#") else block for block in blocks)
    section = "\n\n".join([f"## {title}", stamp, *nested])
    print(section)

    page, order = next((page, names) for page, names in SECTIONS.items() if name in names)
    path = PAGES / f"{page}.md"
    head, *written = re.split(r"\n\n(?=## )", path.read_text("utf-8").strip())
    sections = {re.findall(r"`benchmarks\.(\w+)`", text)[0]: text for text in written} | {name: section}
    text = "\n\n".join([head, *(sections[own] for own in order if own in sections)])
    path.write_text(text + "\n", encoding="utf-8")
