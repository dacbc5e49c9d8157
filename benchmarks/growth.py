"""What one more slot costs in a large workspace, and what many thin slots cost.

Usage: python -m benchmarks.growth [TWEETS [FOLDER]]. The large workspace is kept in FOLDER, and built only once.
"""

import json
import shutil
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from statistics import fmean, median

import numpy as np

from benchmarks.harness import program, publish, table
from topictide import Workspace
from topictide.demo import archive, story

TWEETS, SLOT_TWEETS, ADDED = 10_000_000, 170_000, 12
"""So many slots make a large block, so one of them pays for finding its stories."""
ALONE = 3
THIN_TWEETS, THIN_YEARS, THIN_RUNS = 2_000, 10, 3


def build(folder: Path, tweets: int) -> None:
    """Make the workspace `large`, and a file for each of the slots that follow its own."""
    slots, whole = -(-tweets // SLOT_TWEETS), folder / "all.jsonl"
    folder.mkdir(parents=True, exist_ok=True)
    parts = {"first": slots * SLOT_TWEETS} | {f"next-{number:02}": SLOT_TWEETS for number in range(ADDED)}
    with archive(whole, sum(parts.values()), slots + ADDED).open("rb") as lines:
        for name, count in parts.items():
            with (folder / f"{name}.jsonl").open("wb") as part:
                part.writelines(islice(lines, count))
    whole.unlink()
    program("run", folder / "first.jsonl", "-w", folder / "large", "--slot", "30m")
    (folder / "first.jsonl").unlink()


def add(file: Path, workspace: Path) -> float:
    return program("run", file, "-w", workspace, "--slot", "30m").wall


def label(workspace: Path) -> float:
    main = json.loads(program("stories", "-w", workspace, "--format", "json").output)[0]["story"]
    return program("label", main, "A name", "-w", workspace).wall


def thin_file(path: Path) -> Path:
    """Write some of the demo's tweets, in their order, at random times over many years."""
    tweets = story("en", 0).tweets.select("id", "author", "text").gather_every(3).head(THIN_TWEETS)
    start, days = (
        datetime(2010, 1, 1, tzinfo=UTC),
        np.random.default_rng(0).random(THIN_TWEETS) * 365 * THIN_YEARS,
    )
    tweets.with_columns(
        time=np.array([(start + timedelta(day)).isoformat() for day in np.sort(days)])
    ).write_csv(path)
    return path


def row(job: str, seconds: float, beside: float) -> dict[str, object]:
    return {"Job": job, "Seconds": seconds, "Beside": beside, "Ratio": seconds / beside}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch, tweets = Path(name), int(sys.argv[1]) if sys.argv[1:] else TWEETS
        kept = Path(sys.argv[2]) if sys.argv[2:] else scratch / "kept"
        program("demo", "-w", scratch / "compiled")
        if not (kept / "large").exists():
            build(kept, tweets)
        program("analyze", "-w", kept / "large")  # in case another version built it
        large = shutil.copytree(kept / "large", scratch / "large")
        with Workspace(large) as workspace:
            stored = sum(workspace.slot_sizes().values())
        files = sorted(kept.glob("next-*.jsonl"))
        added = [add(file, large) for file in files]
        alone = median(add(file, scratch / file.stem) for file in files[:ALONE])
        *usual, slowest = sorted(added)
        rows = [
            row("Add a slot: median", median(added), alone),
            row("Second slowest", usual[-1], alone),
            row("Slowest", slowest, alone),
            row("Mean", fmean(added), alone),
            row("`label`", label(large), label(scratch / files[0].stem)),
        ]
        file = thin_file(scratch / "thin.csv")
        thin, wide = (
            median(
                program("run", file, "-w", scratch / f"{kind}{run}", *options).wall
                for run in range(THIN_RUNS)
            )
            for kind, options in (("thin", ["--slot", "1m"]), ("usual", []))
        )
        rows.append(row("Thin slots", thin, wide))
    publish(
        "growth",
        "Growth",
        f"`run` adds {len(files)} slots of {SLOT_TWEETS:,} generated Japanese tweets, one after another, to a "
        f"workspace of {stored:,}. Beside them stands one slot in an empty workspace. The slowest completes a "
        "[block](../methods/stories.md), as one does every 2 million tweets. `label` names the main story.",
        f"The last row is `run --slot 1m` on {THIN_TWEETS:,} generated tweets over {THIN_YEARS} years, beside `run` "
        "with no options.",
        table(rows),
    )


if __name__ == "__main__":
    main()
