"""How long `entity` takes on 1.1 million tweets, against a scan of the file that gives neighbours by day."""

import argparse
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import polars as pl
import psutil

from benchmarks.harness import data, program, publish, table, timed
from topictide import Workspace

CASES = (["pizza"], ["upbit"], ["bitcoin"], ["bitcoin cash"], ["ethereum", "ripple"], [])


@contextmanager
def bitcoin(folder: Path | None) -> Iterator[Workspace]:
    """Open a workspace that already holds the bitcoin tweets, or else make one."""
    with tempfile.TemporaryDirectory() as scratch, Workspace(folder or scratch) as workspace:
        if not folder:
            workspace.ingest(data() / "events" / "bitcoin-2018.csv.zst")
        yield workspace


def scan(word: str) -> pl.DataFrame:
    tweets = pl.read_csv(data() / "events" / "bitcoin-2018.csv.zst", infer_schema=False)
    words = tweets.select(
        day=pl.col("CreatedAt").str.head(10), word=pl.col("Text").str.to_lowercase().str.extract_all(r"\w+")
    )
    return words.filter(pl.col("word").list.contains(word)).explode("word").group_by("day", "word").len()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--bitcoin", type=Path, metavar="DIR", help="a workspace that holds those tweets already"
    )
    peer, rows = timed(partial(scan, "pizza")).cpu, []
    with bitcoin(parser.parse_args().bitcoin) as workspace:
        workspace.entity("pizza", until="2018-05-11")
        for words in CASES:
            call = partial(workspace.entity, *words) if words else workspace.changed
            before = sum(os.times()[2:4])
            ran = program("entity", *words, "-w", workspace.folder)
            whole, inside = sum(os.times()[2:4]) - before, timed(call).cpu
            rows.append(
                {
                    "Entity": " and ".join(words) or "None: the most changed",
                    "Command, wall s": ran.wall,
                    "Command, CPU s": whole,
                    "Call, CPU s": inside,
                    "Scan ÷ call": peer / inside,
                    "MiB": ran.mib,
                }
            )
    publish(
        "entity",
        "Entities",
        "`entity` on the 1,097,773 tweets of `bitcoin-2018`. The command includes starting Python, and the call is "
        "`Workspace.entity` in a running one. CPU seconds add up all threads, so on an idle machine the wall time "
        f"is lower. The load average during this run was {psutil.getloadavg()[0]:.0f}.",
        table(rows),
        f"The scan is polars reading the file and counting the neighbours of `pizza` by day, with no lemmas, senses "
        f"or sentiment. It took {peer:.1f} CPU seconds. One word is read from a sample of the slots. A phrase, or "
        "several spellings, must be counted in every slot that may hold it.",
    )


if __name__ == "__main__":
    main()
