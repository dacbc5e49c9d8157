"""The precision of concept matches, and classifying new texts."""

import sys
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.harness import data, publish, span
from benchmarks.labelled import read_labelled
from benchmarks.workspaces import ingested
from topictide import Workspace
from topictide.core.digests import digest

HELD_OUT, TRAINING = 400, 6_000

# A model-labelled sample of 100 matches: its seed, its fingerprint, and the places of the wrong ones.
SEED, JUDGED = 2, "1abc6539"
WRONG = {"part of a name": (13, 40), "in another sense": (0, 4, 27, 29, 38, 44, 52, 64, 79, 82)}


def match_precision() -> str:
    with ingested(data("news/guardian-headlines.csv.gz"), slot="1w") as workspace:
        found = workspace.coverage(data("news/stw.ttl.gz"), sample=100, seed=SEED)
    if (mark := digest(found["sample"].select("concept", "written", "text"))[:8]) != JUDGED:
        sys.exit(f"The sample of matches is now {mark}. Label it, and set JUDGED and WRONG.")
    wrong = ", and ".join(f"{len(places)} are {kind}" for kind, places in WRONG.items())
    return (
        "Of 100 random matches of the STW thesaurus in guardian-headlines, "
        f"{100 - sum(map(len, WRONG.values()))} are right (model-labelled); {wrong}."
    )


def classifying(folder: Path) -> str:
    unrelated, rows = read_labelled("google-news")["text"].sample(HELD_OUT, seed=1).to_list(), []
    for name in ("pheme", "crisislex26"):
        posts = (
            read_labelled(name).unique("words", maintain_order=True).sample(fraction=1, shuffle=True, seed=1)
        )
        held, known = posts.head(HELD_OUT), posts.slice(HELD_OUT, TRAINING)
        workspace = Workspace(folder / name)
        workspace.ingest(known.select("id", "time", "author", "text"), slot="1mo", jobs=1)
        for method in ("walk", "nmf", "embedding"):
            workspace.analyze("main", method=method, jobs=1)
            labelled = workspace.table("assignments").join(known, left_on="tweet", right_on="id")
            majority = labelled.group_by("topic").agg(given=pl.col("label").mode().min())
            found = (
                workspace.classify(held["text"])
                .select("topic", truth=held["label"])
                .join(majority, on="topic")
            )
            refused = workspace.classify(unrelated)["topic"] == "none"
            rows.append((found.height / HELD_OUT, (found["truth"] == found["given"]).mean(), refused.mean()))
    placed, right, refused = (span(column, ".0%") for column in zip(*rows, strict=True))
    return (
        f"`classify` places {placed} of {HELD_OUT} unseen tweets of pheme and of crisislex26, by three methods. "
        f"Of those, {right} have their topic's commonest label. It gives no topic to {refused} of unrelated "
        "headlines. Its threshold was chosen on other samples of these sets."
    )


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        publish("news", "Concepts and classifying", match_precision(), classifying(Path(scratch)))


if __name__ == "__main__":
    main()
