"""`run` with no options on bitcoin-2018, beside a bare script. Give a folder to keep the workspace in."""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import data, program, publish, table
from topictide import Workspace


def main() -> None:
    path = data() / "events" / "bitcoin-2018.csv.zst"
    with tempfile.TemporaryDirectory() as scratch:
        program("demo", "-w", Path(scratch) / "compiled")
        folder = Path(sys.argv[1]) if sys.argv[1:] else Path(scratch) / "bitcoin"
        ours = program("run", path, "-w", folder)
        with Workspace(folder) as workspace:
            bare = program(path, workspace.calendar.width, module="benchmarks.bare_script")
    rows = [
        {
            "Tool": name,
            "Seconds": ran.wall,
            "Times the script's": ran.wall / bare.wall,
            "Peak GiB": ran.mib / 1024,
        }
        for name, ran in (("`topictide run`", ours), ("The bare script", bare))
    ]
    publish(
        "main_job",
        "The main job",
        "Both tools start from the raw file of bitcoin-2018, with 1.1 million tweets, and run once. `run` has no "
        "options: it stores the tweets and their graph, finds topics, stories, authors and camps, and writes the "
        "report. The script reads the file with polars, and runs scikit-learn's `TfidfVectorizer` and "
        "`MiniBatchKMeans(50)` on the same slots in two processes. It stores nothing and follows nothing over time.",
        table(rows),
    )


if __name__ == "__main__":
    main()
