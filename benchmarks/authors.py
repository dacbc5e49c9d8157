"""Co-posting beside coordination-network-toolkit, its growth with copies, and the wait for `authors`."""

import contextlib
import io
import sqlite3
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse.csgraph import connected_components

from analytics.authors.coposting import Shares, coposting_pairs
from benchmarks.harness import data, program, publish, table, timed
from topictide import Workspace
from topictide.corpus.linking.signatures import wording
from topictide.queries.authors.groups import OCCASIONS, WINDOW
from topictide.words.cleaning import LINK, RETWEET

Pairs = dict[tuple[str, str], int]


def ours(posts: pl.DataFrame) -> Pairs:
    authors = posts["author"].unique().sort()
    numbered = posts.select(
        pl.col("author").cast(pl.Enum(authors)).to_physical(),
        post=pl.int_range(pl.len()),
        content=wording(pl.col("text")).hash().reinterpret(signed=True),
        second="second",
    )
    shares = Shares(*(column.cast(pl.Int64).to_numpy() for column in numbered))
    pairs = coposting_pairs(shares, len(authors), window=WINDOW, least=OCCASIONS)
    return dict(
        zip(
            zip(authors.gather(pairs.row), authors.gather(pairs.col), strict=True),
            pairs.data.tolist(),
            strict=True,
        )
    )


def toolkit(database: str) -> Pairs:
    from coordination_network_toolkit.compute_networks import compute_co_tweet_network

    with contextlib.redirect_stdout(io.StringIO()):
        compute_co_tweet_network(database, WINDOW, min_edge_weight=OCCASIONS, n_threads=2)
    with contextlib.closing(sqlite3.connect(database)) as connection:
        weights = {(u, v): weight for u, v, weight in connection.execute("SELECT * FROM co_tweet_network")}
    return {
        (u, v): min(weight, weights[v, u])
        for (u, v), weight in weights.items()
        if u < v and (v, u) in weights
    }


def beside_toolkit(tweets: pl.DataFrame, folder: str) -> dict[str, object]:
    from coordination_network_toolkit.preprocess import preprocess_data

    # The toolkit would keep links, which differ in every copy.
    posts = tweets.drop_nulls("author").filter(~pl.col("text").str.contains(RETWEET))
    posts = posts.select(
        "id", "author", pl.col("text").str.replace_all(LINK, " "), second=pl.col("time").dt.epoch("s")
    )
    database = str(Path(folder) / "toolkit.db")
    preprocess_data(
        database, ((id, who, who, "", "", text, second, []) for id, who, text, second in posts.rows())
    )
    ours(posts.head(100))  # loads the compiled kernel
    mine, theirs = timed(lambda: ours(posts)), timed(lambda: toolkit(database))
    return {
        "Posts": posts.height,
        "Pairs": len(mine.value),
        "Toolkit's pairs": len(theirs.value),
        "Pairs or weights that differ": len(mine.value.items() ^ theirs.value.items()),
        "Seconds": mine.wall,
        "Toolkit's seconds": theirs.wall,
        "Times as fast": theirs.wall / mine.wall,
    }


def copies(count: int, accounts: int) -> dict[str, object]:
    """One text, which all the accounts post together once a minute."""
    post = np.arange(count)
    shares = Shares(post % accounts, post, np.zeros_like(post), post // accounts * 60)
    found = timed(lambda: coposting_pairs(shares, accounts, window=WINDOW, least=OCCASIONS))
    groups = connected_components(found.value, directed=False)[0]
    return {
        "Copies": count,
        "Accounts": accounts,
        "Groups": int(groups),
        "CPU µs a copy": found.cpu / count * 1e6,
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder) / "bitcoin") as workspace:
        workspace.run(data() / "events" / "bitcoin-2018.csv.zst")
        pairs = beside_toolkit(workspace.table("tweets"), folder)
        busiest, story = workspace.authors(limit=1)["author"].item(), workspace.stories()["story"][0]
        calls = {
            "": [],
            " --automated": ["--automated"],
            " --groups": ["--groups"],
            " NAME": [busiest],
            " --story ID": ["--story", story],
        }
        waits = [
            {
                "Command": f"`authors{shown}`",
                "Seconds": min(program("authors", *arguments, "-w", workspace.folder).wall for _ in range(3)),
            }
            for shown, arguments in calls.items()
        ]
    publish(
        "authors",
        "Authors",
        f"Pairs of accounts that post the same text within {WINDOW} seconds, {OCCASIONS} times in both directions, in "
        "bitcoin-2018 without its retweets and links. Both times include normalising the texts. The toolkit has two "
        "processes, and loading its database is not counted.",
        table([pairs]),
        "One text, which all the accounts post together once a minute.",
        table(
            [
                copies(count, accounts)
                for count in (10_000, 100_000, 1_000_000)
                for accounts in (15, count // 5)
            ]
        ),
        "The whole command on bitcoin-2018 after `run`, the best of three.",
        table(waits),
    )


if __name__ == "__main__":
    main()
