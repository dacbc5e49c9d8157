"""The time of a search, beside SQLite's FTS5 and a plain scan of the same texts."""

import sqlite3
from collections.abc import Callable
from functools import partial

from benchmarks.harness import publish, span, timed
from benchmarks.workspaces import bitcoin
from graphstore.schema.corpus import TWEET
from topictide import Workspace

QUERIES = {
    "pizza": r"\bpizza\b",
    '"jack dorsey"': r"\bjack\s+dorsey\b",
    '"to the moon"': r"\bto\s+the\s+moon\b",
    "bitcoin": r"\bbitcoin\b",
    "btc OR eth OR ltc": r"\b(?:btc|eth|ltc)\b",
}
"""Each with its regular expression."""
REPEATS = 3


def measure(workspace: Workspace) -> None:
    # The third search of a process prepares all the texts, and keeps them.
    first, _, third = (timed(partial(workspace.search, word)).wall for word in ("moon", "wallet", "mining"))
    texts = workspace.store.read(TWEET, columns=["text"])["text"]
    index = sqlite3.connect(":memory:")
    index.execute("CREATE VIRTUAL TABLE posts USING fts5(text)")
    building = timed(lambda: index.executemany("INSERT INTO posts VALUES (?)", zip(texts, strict=True)))

    def best(way: Callable[..., object], *arguments: object) -> float:
        return min(timed(lambda: way(*arguments)).wall for _ in range(REPEATS)) * 1000

    ours = [best(workspace.search, query) for query in QUERIES]
    scan = [best(texts.str.contains, f"(?i){pattern}") for pattern in QUERIES.values()]
    fts = [best(index.execute, "SELECT count(*) FROM posts(?)", (query,)) for query in QUERIES]
    publish(
        "search",
        "Search",
        f"On bitcoin-2018, a process's first search takes {first:.1f} s, and its third, which keeps the texts, "
        f"{third:.1f} s. Then {len(QUERIES)} queries take {span(ours, '.0f')} ms each, with their course, stories and "
        "authors. Only counting the matches takes a "
        f"polars scan {span(scan, '.0f')} ms, and SQLite's FTS5 {span(fts, '.0f')} ms after {building.wall:.0f} s "
        "of indexing.",
    )


def main() -> None:
    with bitcoin() as workspace:
        measure(workspace)


if __name__ == "__main__":
    main()
