"""The real-data part of the benchmark of rivals."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl

from benchmarks.harness import data, table
from topictide import Workspace


@contextmanager
def analysed(source: Any, **options: Any) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        workspace.ingest(source, jobs=1, **options)
        workspace.analyze(jobs=1)
        yield workspace


def with_topics(workspace: Workspace) -> pl.DataFrame:
    return workspace.table("tweets").join(workspace.table("assignments").select("key", "topic"), on="key")


def prince(slot: str | None) -> dict[str, object]:
    with analysed(data() / "events" / "prince-toronto.json.gz", slot=slot) as workspace:
        turns = workspace.rivals(kind="turn")
        row: dict[str, object] = {
            "Slot": workspace.calendar.width + " (default)" * (not slot),
            "Turns": turns.height,
        }
        for top in turns.head(1).to_dicts():
            row["The best begins"] = f"{top['time']:%H:%M}"
            row["Negating before"], row["After"] = f"{top['denial']:.0%}", f"{top['rival_denial']:.0%}"
            row["Authors who switched"] = workspace.rivalry(top["topic"], top["rival"])["switched"].height
        return row


def parties(name: str) -> dict[str, object]:
    with analysed(data() / "camps" / f"{name}.csv.gz") as workspace:
        pairs, tweets = workspace.rivals(kind="rivals"), with_topics(workspace)
    leading = dict(
        tweets.unique(["topic", "author"]).group_by("topic").agg(pl.col("label").mode().min()).rows()
    )
    parted = sum(leading[topic] != leading[rival] for topic, rival in pairs.select("topic", "rival").rows())
    return {"Set": name, "Pairs reported": pairs.height, "Pairs led by different parties": parted}


def real_sections() -> list[str]:
    return [
        "## Real rivals",
        table([parties(name) for name in ("trolls-police-2016", "congress-2017")]),
        "## A real turn to denial",
        "prince-toronto has 229 tweets on a rumoured concert, which is denied from about 19:42 UTC.",
        table([prince(slot) for slot in (None, "1h", "30m")]),
    ]
