"""Which accounts are marked as automated, and co-posting beside coordination-network-toolkit."""

import contextlib
import io
import sqlite3
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from analytics.authors.coposting import Shares, coposting_pairs
from benchmarks.harness import publish, span, table, timed
from benchmarks.labelled import read_posts
from benchmarks.workspaces import analysed, bitcoin
from topictide.corpus.linking.signatures import wording
from topictide.queries.authors.groups import OCCASIONS, WINDOW
from topictide.queries.authors.profiles import AUTOMATED
from topictide.words.cleaning import LINK, RETWEET

Pairs = dict[tuple[str, str], int]
ACCOUNTS = (
    ("trolls-hoax-2015", "camps", "Fearmonger"),
    ("youtube-spam", "labelled", "spam"),
    ("congress-2017", "camps", None),
    ("gop-debate", "labelled", None),
)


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
        compute_co_tweet_network(database, WINDOW, min_edge_weight=OCCASIONS, n_threads=1)
    with contextlib.closing(sqlite3.connect(database)) as connection:
        weights = {(u, v): weight for u, v, weight in connection.execute("SELECT * FROM co_tweet_network")}
    return {
        (u, v): min(weight, weights[v, u])
        for (u, v), weight in weights.items()
        if u < v and (v, u) in weights
    }


def beside_toolkit(tweets: pl.DataFrame, folder: str) -> str:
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
    return (
        f"Among the {posts.height:,} original posts of bitcoin-2018, topictide finds {len(mine.value)} pairs of "
        f"accounts that post the same text within {WINDOW} s, {OCCASIONS} times each way. coordination-network-toolkit "
        f"finds {len(theirs.value)}, and {len(mine.value.items() ^ theirs.value.items())} pairs or weights differ. "
        f"From the raw texts it takes {theirs.cpu / mine.cpu:.0f} times the CPU time, without loading its database."
    )


def cost_of_a_copy(count: int, accounts: int) -> float:
    """Return CPU µs for each copy of one text, which all the accounts post together once a minute."""
    post = np.arange(count)
    shares = Shares(post % accounts, post, np.zeros_like(post), post // accounts * 60)
    return timed(lambda: coposting_pairs(shares, accounts, window=WINDOW, least=OCCASIONS)).cpu / count * 1e6


def marked(name: str, folder: str, label: str | None) -> dict[str, object]:
    """Count the marked accounts among those that have a label, and among the others."""
    posts = read_posts(name, folder)
    with analysed(posts.drop("label")) as workspace:
        tweets = workspace.table("tweets").select("id", "author").join(posts.select("id", "label"), on="id")
        scores = workspace.table("authors").select("author", marked=pl.col("automated") >= AUTOMATED)
    authors = tweets.group_by("author").agg(chosen=pl.col("label").eq_missing(label or "").any())
    counts = {
        chosen: f"{own['marked'].sum():,} of {own.height:,}"
        for (chosen,), own in authors.join(scores, on="author").group_by("chosen")
    }
    return {"Set": name, "Hoaxers or spammers marked": counts.get(True), "Others marked": counts[False]}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, bitcoin() as workspace:
        pairs = beside_toolkit(workspace.table("tweets"), folder)
    costs = [cost_of_a_copy(count, accounts) for count in (10**4, 10**6) for accounts in (15, count // 5)]
    publish(
        "authors",
        "Automated accounts and co-posting",
        table([marked(*each) for each in ACCOUNTS]),
        "No public set here says which accounts are automated. Hoaxers and spammers need not be, and few of the "
        "spammers post more than once. One of the signs was added after a look at trolls-hoax-2015.",
        pairs,
        f"On a generated flood of one text, up to a million copies, each copy costs {span(costs, '.1f')} µs.",
    )


if __name__ == "__main__":
    main()
