"""The time of a search, beside SQLite's FTS5 and a plain scan of the same texts."""

import sqlite3
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import data, publish, table, timed
from graphstore.schema.corpus import TWEET
from topictide import Workspace

QUERIES = {
    "pizza": ("pizza", r"\bpizza\b"),
    '"jack dorsey"': ('"jack dorsey"', r"\bjack\s+dorsey\b"),
    '"to the moon"': ('"to the moon"', r"\bto\s+the\s+moon\b"),
    "bitcoin": ("bitcoin", r"\bbitcoin\b"),
    "btc OR eth OR ltc": ("btc OR eth OR ltc", r"\b(?:btc|eth|ltc)\b"),
}
"""Each as FTS5 and a regular expression write it."""
REPEATS = 3


def measure(workspace: Workspace) -> None:
    first = timed(lambda: workspace.search("moon"))
    texts = workspace.store.read(TWEET, columns=["text"])["text"]
    index = sqlite3.connect(":memory:")
    index.execute("CREATE VIRTUAL TABLE posts USING fts5(text)")
    building = timed(lambda: index.executemany("INSERT INTO posts VALUES (?)", zip(texts, strict=True)))

    def row(query: str, fts: str, pattern: str) -> dict[str, object]:
        ways = {
            "topictide, s": lambda: workspace.search(query),
            "polars scan, s": lambda: texts.str.contains("(?i)" + pattern).sum(),
            "FTS5, s": lambda: index.execute("SELECT count(*) FROM posts(?)", (fts,)).fetchone(),
        }
        times = {name: min(timed(way).wall for _ in range(REPEATS)) for name, way in ways.items()}
        return {"Query": f"`{query}`", "Tweets": workspace.search(query).tweets, **times}

    publish(
        "search",
        "Search",
        f"On the {len(texts):,} tweets of bitcoin-2018 in a running process, the best of {REPEATS}. topictide's time "
        "is for the whole result, with inflections, the course over time, stories, authors and a page of matches. "
        "The other two only count the words as typed.",
        table([row(query, *others) for query, others in QUERIES.items()]),
        f"The first search of a process reads the texts, and takes {first.wall:.1f} s. "
        f"Building the FTS5 index takes {building.wall:.1f} s, which topictide's ingest is spared.",
    )


def main() -> None:
    """A folder that already holds bitcoin-2018, with a run, may be named to save making one."""
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(*sys.argv[1:2] or [folder])) as workspace:
        if not workspace.exists:
            workspace.run(data() / "events/bitcoin-2018.csv.zst")
        measure(workspace)


if __name__ == "__main__":
    main()
