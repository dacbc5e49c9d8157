"""The word graph of a topic: which of its main words occur together in its slot."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING

import polars as pl

from graphstore.schema.corpus import COOCCURS
from topictide.figures.network import Node, network_figure
from topictide.figures.theme import ACCENT, Spec

if TYPE_CHECKING:
    from topictide.workspace import Workspace

WORDS = 15
PARTNERS = 2
"""Each word is drawn with its strongest edges only. Nearly all pairs have one."""


def word_pairs(workspace: Workspace, slot: datetime, words: list[str]) -> pl.DataFrame:
    among = {"word": words, "other": words}
    pairs = workspace.store.read(COOCCURS, slots=[slot], columns=["word", "other", "count"], where=among)
    return pairs.sort("count", "word", "other", descending=[True, False, False])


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
    both = pl.concat([pairs, pairs.select(word="other", other="word", count="count")])
    strongest = (
        both.with_columns(
            strength=pl.col("count") / (pl.sum("count").over("word") * pl.sum("count").over("other")).sqrt()
        )
        .sort("strength", "word", "other", descending=[True, False, False])
        .filter(pl.int_range(pl.len()).over("word") < PARTNERS)
        .select("word", "other", pl.col("count") / pl.max("count"))
    )
    edges = {
        tuple(sorted((names.index(word), names.index(other)))): share
        for word, other, share in strongest.rows()
    }
    return network_figure(nodes, [(one, other, share) for (one, other), share in edges.items()], width, 440)
