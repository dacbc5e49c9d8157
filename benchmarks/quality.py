"""How well each method's topics match people's labels, and how coherent their words are."""

from collections.abc import Callable, Mapping
from statistics import fmean

import numpy as np
import polars as pl

from analytics.topics import Topics
from benchmarks.harness import publish, table
from benchmarks.labelled import SETS, TOP_WORDS, Slot, by_time, read_labelled

FEWEST_OF_A_LABEL = 20
OURS, PEER = "walk, the default", "LDA, told the count"
METHODS: dict[str, Callable[[Slot], Topics]] = {
    OURS: lambda slot: slot.find(),
    "walk, paper preset": lambda slot: slot.find(preset="paper"),
    "nmf": lambda slot: slot.find(method="nmf"),
    "embedding": lambda slot: slot.find(method="embedding"),
    "multislice": lambda slot: slot.find(method="multislice"),
    PEER: lambda slot: slot.find(method="lda", topics=slot.classes),
}


def whole_sets(method: str, slots: Mapping[str, Slot]) -> dict[str, object]:
    found = {name: METHODS[method](slot) for name, slot in slots.items()}
    ami = {name: slots[name].ami(topics) for name, topics in found.items()}
    npmi = fmean(slots[name].npmi(topics) for name, topics in found.items())
    return {"Method": method, **ami, "Mean": fmean(ami.values()), "NPMI": npmi}


def compare(name: str, slots: list[Slot]) -> dict[str, object]:
    means = {method: fmean(slot.ami(METHODS[method](slot)) for slot in slots) for method in (OURS, PEER)}
    return {"Slots": name, "walk": means[OURS], "LDA": means[PEER]}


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

    draws: dict[str, Callable[[], pl.DataFrame]] = {
        "crisislex26, 2 events": lambda: some_labels("crisislex26", 2),
        "crisislex26, 6 events": lambda: some_labels("crisislex26", 6),
        "crisislex26, Zipf-sized events": lambda: skewed("crisislex26"),
        "pheme, 50 tweets": lambda: posts["pheme"][np.sort(rng.permutation(len(posts["pheme"]))[:50])],
    }
    return {name: [Slot.of(draw()) for _ in range(3)] for name, draw in draws.items()}


def main() -> None:
    posts = {name: read_labelled(name) for name in SETS}
    slots = {name: Slot.of(frame) for name, frame in posts.items()}
    shapes = {
        "crisislex26 by week": list(by_time(posts["crisislex26"], "1w", FEWEST_OF_A_LABEL)),
        "pheme by month": list(by_time(posts["pheme"], "1mo", FEWEST_OF_A_LABEL)),
    } | other_shapes(posts)
    publish(
        "quality",
        "Topic methods",
        "AMI with each tuning set as one slot, with the same words for all and one seed. NPMI is the mean coherence "
        f"of each topic's {TOP_WORDS} heaviest words.",
        table([whole_sets(method, slots) for method in METHODS]),
        "Mean AMI on slots in time, and on three random parts of each other shape. A slot with few events is cut "
        "finer than its labels.",
        table([compare(*shape) for shape in shapes.items()]),
    )


if __name__ == "__main__":
    main()
