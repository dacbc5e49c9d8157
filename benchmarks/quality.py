"""How well each method's topics match people's labels, and how coherent their words are."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import polars as pl

from analytics.topics import Topics
from benchmarks.harness import publish, table
from benchmarks.labelled import SETS, TOP_WORDS, Slot, by_time, read_labelled

FEWEST_OF_A_LABEL = 20


@dataclass(frozen=True)
class Method:
    name: str
    find: Callable[[Slot, int], Topics]
    """From a slot and a seed."""
    seeds: int = 1
    everywhere: bool = False
    """Whether it also runs on the slots in time and the other shapes of slot."""


METHODS = [
    Method("walk, default", lambda slot, seed: slot.find(seed=seed), seeds=3, everywhere=True),
    Method("walk, paper preset", lambda slot, seed: slot.find(preset="paper", seed=seed)),
    Method("nmf", lambda slot, seed: slot.find(method="nmf", seed=seed)),
    Method("embedding", lambda slot, seed: slot.find(method="embedding", seed=seed)),
    Method("multislice", lambda slot, seed: slot.find(method="multislice", seed=seed)),
    Method(
        "LDA, told the true count",
        lambda slot, seed: slot.find(method="lda", topics=slot.classes, seed=seed),
        everywhere=True,
    ),
    Method("LDA, 80 topics", lambda slot, seed: slot.find(method="lda", seed=seed)),
]


def whole_sets(slots: Mapping[str, Slot]) -> list[str]:
    """Return the tables of AMI, NPMI and topic counts."""
    amis, npmis, counts = [], [], []
    for method in METHODS:
        found = {
            name: [method.find(slot, seed) for seed in range(method.seeds)] for name, slot in slots.items()
        }
        ami = {name: [slots[name].ami(topics) for topics in runs] for name, runs in found.items()}
        npmi = {name: fmean(slots[name].npmi(topics) for topics in runs) for name, runs in found.items()}
        amis.append(_row(method.name, {name: fmean(scores) for name, scores in ami.items()}))
        if method.seeds > 1:
            amis.append(
                _row(f"{method.name}, worst seed", {name: min(scores) for name, scores in ami.items()})
            )
        npmis.append(_row(method.name, npmi))
        counts.append(
            {"Method": method.name} | {name: runs[0].words.shape[0] for name, runs in found.items()}
        )
    counts.append({"Method": "Labels"} | {name: slot.classes for name, slot in slots.items()})
    return [table(amis), table(npmis), table(counts)]


def _row(name: str, scores: Mapping[str, float]) -> dict[str, object]:
    return {"Method": name, **scores, "Mean": fmean(scores.values())}


def compare(cases: Mapping[str, Iterable[Slot]]) -> str:
    """Return a table of mean AMI over each case's slots."""
    rows = []
    for name, case in cases.items():
        slots = list(case)
        row: dict[str, object] = {"Data": name, "Slots": len(slots)}
        row["Mean tweets"] = round(fmean(len(slot.posts) for slot in slots))
        for method in METHODS:
            if method.everywhere:
                row[method.name] = fmean(slot.ami(method.find(slot, 0)) for slot in slots)
        rows.append(row)
    return table(rows)


def other_shapes(posts: Mapping[str, pl.DataFrame]) -> dict[str, list[Slot]]:
    """Draw slots with few classes, skewed classes or few tweets, three of each."""
    rng = np.random.default_rng(2024)

    def some_labels(name: str, count: int) -> pl.DataFrame:
        labels = rng.permutation(posts[name]["label"].unique().sort().to_list())[:count]
        return posts[name].filter(pl.col("label").is_in(labels.tolist()))

    def skewed(name: str) -> pl.DataFrame:
        labels = rng.permutation(posts[name]["label"].unique().sort().to_list())
        chances = {str(label): 1 / rank for rank, label in enumerate(labels, 1)}
        return posts[name].filter(
            posts[name]["label"].replace_strict(chances).to_numpy() > rng.random(len(posts[name]))
        )

    def sample(frame: pl.DataFrame, size: int) -> pl.DataFrame:
        return frame[np.sort(rng.permutation(len(frame))[:size])]

    draws: dict[str, Callable[[], pl.DataFrame]] = {
        "crisislex26, 2 events": lambda: some_labels("crisislex26", 2),
        "crisislex26, 6 events": lambda: some_labels("crisislex26", 6),
        "crisislex26, sizes by Zipf's law": lambda: skewed("crisislex26"),
        "crisislex26, 200 tweets of 5 events": lambda: sample(some_labels("crisislex26", 5), 200),
        "google-news, 10 stories": lambda: some_labels("google-news", 10),
        "google-news, 1,000 titles": lambda: sample(posts["google-news"], 1000),
        "pheme, 200 tweets": lambda: sample(posts["pheme"], 200),
        "pheme, 50 tweets": lambda: sample(posts["pheme"], 50),
    }
    shapes = {name: [Slot.of(draw()) for _ in range(3)] for name, draw in draws.items()}
    replies = read_labelled("rumour-stance")
    shapes["rumour-stance, by event"] = [Slot.of(replies)]
    shapes["rumour-stance, by thread"] = [Slot.of(replies.with_columns(label="thread"))]
    return shapes


def main() -> None:
    posts = {name: read_labelled(name) for name in SETS}
    ami, npmi, counts = whole_sets({name: Slot.of(frame) for name, frame in posts.items()})
    in_time = {
        "crisislex26, by week": by_time(posts["crisislex26"], "1w", FEWEST_OF_A_LABEL),
        "pheme, by month": by_time(posts["pheme"], "1mo", FEWEST_OF_A_LABEL),
        "gop-debate, by hour": by_time(posts["gop-debate"], "1h", FEWEST_OF_A_LABEL),
    }
    publish(
        "quality",
        "Quality of topics",
        "Every method gets the same words, from topictide's tokeniser. LDA is tomotopy with its default "
        "priors and 1,000 sweeps, on distinct texts. Figures for the default are means over "
        f"{METHODS[0].seeds} seeds in the first two tables; all others are for one seed. The default's constants "
        "were chosen on these sets and on other samples of them, so expect somewhat less on new data.",
        "## Agreement with labels",
        "Adjusted mutual information (AMI) between each tweet's best topic and its label, with each set as "
        "one slot. Chance is 0 and a perfect match is 1. In gop-debate, only labelled tweets are scored.",
        ami,
        "## Coherence",
        f"NPMI of each topic's {TOP_WORDS} heaviest words on the slot's distinct texts, averaged over topics.",
        npmi,
        "## Number of topics",
        counts,
        "## Slots in time",
        f"Mean AMI over the slots that hold at least {FEWEST_OF_A_LABEL} tweets of each of two labels. "
        "LDA is told each slot's own count of labels.",
        compare(in_time),
        "## Other shapes of slot",
        "Mean AMI on random parts of the sets, and on threads of replies.",
        compare(other_shapes(posts)),
    )


if __name__ == "__main__":
    main()
