"""The series of the Turing Change Point Dataset, and its F1 score."""

import json
from collections.abc import Collection, Iterator
from pathlib import Path
from statistics import mean

import polars as pl

MARGIN = 5


def annotated(data: Path) -> Iterator[tuple[str, pl.DataFrame, list[list[int]]]]:
    """Yield each series' name, its values, and each annotator's change points."""
    folder = data / "series" / "tcpd"
    for name, marks in json.loads((folder / "annotations.json").read_text(encoding="utf-8")).items():
        columns = json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))["series"]
        values = {f"v{at}": pl.Series(own["raw"], dtype=pl.Float64) for at, own in enumerate(columns)}
        yield name, pl.DataFrame(values).with_row_index("time"), list(marks.values())


def f1(annotators: list[list[int]], predicted: Collection[int]) -> float:
    """Precision is against all the annotators together, and recall is their mean. Point 0 counts for all."""
    found, truths = {0, *predicted}, [{0, *own} for own in annotators]

    def hits(truth: set[int]) -> int:
        left = set(found)
        for point in sorted(truth):
            if near := sorted((abs(point - own), own) for own in left if abs(point - own) <= MARGIN):
                left.remove(near[0][1])
        return len(found) - len(left)

    precision, recall = hits(set().union(*truths)) / len(found), mean(hits(own) / len(own) for own in truths)
    return 2 * precision * recall / (precision + recall)
