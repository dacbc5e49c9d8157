"""`run` with no options on three large files, beside a bare script."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import Ran, data, program, publish, span, table
from topictide import Workspace
from topictide.demo import archive

RUNS = 2
JAPANESE_TWEETS, JAPANESE_SLOTS = 1_020_000, 6
TWITTER_TIME = "--time-format=%a %b %d %H:%M:%S %z %Y"


@dataclass(frozen=True)
class File:
    name: str
    path: Path
    told: tuple[str, ...] = ()
    """What the script's author would have written into it."""


def files(scratch: Path) -> list[File]:
    japanese = archive(scratch / "japanese.jsonl", JAPANESE_TWEETS, JAPANESE_SLOTS)
    return [
        File(
            "bitcoin-2018, two thirds copies",
            data("events/bitcoin-2018.csv.zst"),
            ("--columns", "ID", "CreatedAt", "Text", TWITTER_TIME),
        ),
        File("trolls-2016-2018, a fifth copies", data("large/trolls-2016-2018.csv")),
        File(
            "Japanese, generated",
            japanese,
            ("--columns", "id_str", "created_at", "text", TWITTER_TIME, "--japanese"),
        ),
    ]


def race(file: File, folder: Path) -> tuple[Ran, Ran, int]:
    """Return our run, the script's on the same slots, and the number of tweets."""
    ours = program("run", file.path, "-w", folder)
    with Workspace(folder) as workspace:
        width, tweets = workspace.calendar.width, sum(workspace.slot_sizes().values())
    shutil.rmtree(folder)
    return ours, program(file.path, width, *file.told, module="benchmarks.bare_script"), tweets


def row(file: File, scratch: Path) -> dict[str, object]:
    ours, bare, tweets = zip(*(race(file, scratch / "workspace") for _ in range(RUNS)), strict=True)
    return {
        "File": file.name,
        "Tweets": tweets[0],
        "`run`, s": span((ran.wall for ran in ours), ".0f"),
        "Script, s": span((ran.wall for ran in bare), ".0f"),
        "Time ratio": span((own.wall / peer.wall for own, peer in zip(ours, bare, strict=True)), ".1f"),
        "Peak GiB": " and ".join(f"{max(ran.mib for ran in runs) / 1024:.1f}" for runs in (ours, bare)),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        program("demo", "-w", Path(name) / "compiled")
        rows = [row(file, Path(name)) for file in files(Path(name))]
    publish(
        "main_job",
        "The main job",
        f"Both tools start from the raw file, and take turns for {RUNS} runs each. `run` has no options: it stores the "
        "tweets, finds topics, stories, authors and camps, and writes the report. The bare script reads the file "
        "with polars, and runs scikit-learn's `TfidfVectorizer` and `MiniBatchKMeans(50)` on the same slots in two "
        "processes, with fugashi for Japanese. It stores nothing and follows nothing over time. "
        "[Its quality](what-happened.md#stories-on-held-out-sets) stands beside ours. "
        "A ratio above 1 means that `run` is the slower.",
        table(rows),
    )


if __name__ == "__main__":
    main()
