"""The word graph of a topic: which of its main words occur together in its slot."""

from collections import Counter
from collections.abc import Callable

import polars as pl

from topictide.figures.network import Node, network_figure
from topictide.figures.theme import ACCENT, Spec

WORDS = 15
PARTNERS = 2
"""Nearly all pairs have an edge. Only each word's strongest are drawn, and those that hold the graph together."""


def word_graph_figure(
    words: pl.DataFrame,
    pairs: pl.DataFrame,
    width: int,
    link: Callable[[str], str | None],
    colour: str = ACCENT,
) -> Spec:
    """Draw each `word` at a size that grows with its `weight`."""
    names = words["word"].to_list()
    sizes = 12 + 7 * (words["weight"] / words["weight"].max()) ** 1.5
    nodes = [
        Node(word, colour, round(size), href=link(word)) for word, size in zip(names, sizes, strict=True)
    ]
    totals = Counter[str]()
    for word, other, count in pairs.rows():
        totals.update({word: count, other: count})
    strength = (
        pl.col("count")
        / (pl.col("word").replace_strict(totals) * pl.col("other").replace_strict(totals)).sqrt()
    )
    ranked = pairs.sort(strength, descending=True, maintain_order=True)
    most = pairs["count"][0]
    group, drawn, edges = list(range(len(names))), Counter[int](), []
    for word, other, count in ranked.rows():
        one, two = names.index(word), names.index(other)
        if group[one] != group[two] or min(drawn[one], drawn[two]) < PARTNERS:
            edges.append((one, two, count / most))
            drawn.update((one, two))
            group = [group[one] if each == group[two] else each for each in group]
    return network_figure(nodes, edges, width, 340)
