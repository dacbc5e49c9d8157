"""Groups of accounts that post the same texts or links, with their evidence."""

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from analytics.authors.coposting import Shares, accompanied, coposting_pairs

WINDOW = 60
"""Seconds within which two posts count as made together."""
OCCASIONS = 5
"""How often a thing must happen to be a habit."""
HABIT_SHARE = 0.2
"""And the share of an account's own posts that it must make up, since busy accounts meet by chance."""


def coposting_groups(own: pl.DataFrame, accounts: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Group the accounts, given `account`, `times`, `wordings` and `links` of posts other than retweets.

    Two accounts are joined if they habitually post together, or if each habitually repeats the same text.
    Returns `account`, `group` and `together` for the members, and a row for each group. There, `account`
    and `times` identify an example of its commonest content.
    """
    own = own.with_row_index("post").with_columns(posts=pl.len().over("account"))
    shares = pl.concat(
        own.select("account", "post", "times", content=pl.col(part) * 2 + number)
        for number, part in enumerate(("wordings", "links"))
    ).drop_nulls()
    pairs = _pairs(shares, np.bincount(own["account"], minlength=accounts))
    source, target = np.concatenate([pairs, _repeaters(own)]).T
    graph = coo_array((np.ones(len(source)), (source, target)), (accounts, accounts))
    labels = pl.Series("label", connected_components(graph, directed=False)[1])
    shares = shares.filter(labels.is_duplicated().gather(shares["account"]))
    shares = shares.with_columns(labels.gather(shares["account"]))
    within = shares.with_columns(content=pl.struct("label", "content").rank("dense"))
    shares = within.with_columns(together=pl.Series(accompanied(_arrays(within), WINDOW)))
    shares = shares.filter(pl.col("account").n_unique().over("content") > 1)
    together = pl.col("post").filter("together").n_unique()
    commonest = shares.sort(pl.len().over("content"), "content", -pl.col("times"), "account")
    groups = (
        shares.group_by("label")
        .agg(
            authors=pl.col("account").n_unique(),
            tweets=pl.col("post").n_unique(),
            together=together,
            first=pl.min("times"),
            last=pl.max("times"),
        )
        .join(labels.gather(pairs[:, 0]).value_counts(name="pairs"), on="label", how="left")
        .join(commonest.unique("label", keep="last").select("label", "account", "times"), on="label")
        .with_columns(pl.col("pairs").fill_null(0))
        .sort("tweets", "label", descending=[True, False])
        .with_row_index("group", 1)
    )
    members = shares.group_by("account", "label").agg(together=together)
    return members.join(groups.select("label", "group"), on="label").drop("label"), groups.drop("label")


def _arrays(shares: pl.DataFrame) -> Shares:
    return Shares(
        *(shares[name].cast(pl.Int64).to_numpy() for name in ("account", "post", "content", "times"))
    )


def _pairs(shares: pl.DataFrame, posts: np.ndarray) -> np.ndarray:
    """Return a row for each two accounts that post together."""
    pairs = coposting_pairs(_arrays(shares), len(posts), window=WINDOW, least=OCCASIONS)
    habitual = pairs.data >= HABIT_SHARE * np.minimum(posts[pairs.row], posts[pairs.col])
    return np.column_stack(pairs.coords)[habitual]


def _repeaters(own: pl.DataFrame) -> np.ndarray:
    """Return rows that join each account that keeps repeating a text to the first such account."""
    repeats = own.drop_nulls("wordings").group_by("account", "posts", "wordings").len()
    habits = repeats.filter(pl.col("len") >= pl.max_horizontal(OCCASIONS, HABIT_SHARE * pl.col("posts")))
    return habits.select("account", first=pl.min("account").over("wordings")).to_numpy()
