"""Which tweet relays which, and so the source to which each goes back."""

import numpy as np
import polars as pl

FEWEST_WORDS = 4
"""Shorter texts are alike by chance, and are not taken for copies."""
OPENING_WORDS = 8
"""A retweet that names no tweet may be cut short, so it is matched by this many words."""
REFERENCES = {"retweet": "retweet_of", "reply": "reply_to", "quote": "quote_of"}
IDS = ("id", "source_id", "local_id")


def fingerprints() -> list[pl.Expr]:
    """Hashes of a tweet's `wording` and of its `opening`, or nulls if it has too few words."""
    words = pl.col("words")
    return [
        pl.when(words.list.len() >= FEWEST_WORDS).then(words.list.join(" ").hash()).alias("wording"),
        pl.when(words.list.len() >= OPENING_WORDS)
        .then(words.list.head(OPENING_WORDS).list.join(" ").hash())
        .alias("opening"),
    ]


def trace(tweets: pl.DataFrame) -> pl.DataFrame:
    """Add `row`, `via`, `parent`, `origin` and `source` to tweets that are in order of time.

    `via` says how a tweet relays another: retweet, reply, quote or copy. `origin` is the row that first had its
    text, and `source` the row at the head of its whole tree. Where the tweet at the head is not stored, its
    earliest retweet stands in for it, and `missing` holds its id.
    """
    row, reference = pl.col("row"), pl.col("reference")
    stated = (pl.when(pl.col(column).is_not_null()).then(pl.lit(via)) for via, column in REFERENCES.items())
    tweets = tweets.with_row_index("row").with_columns(
        reference=pl.coalesce(*REFERENCES.values()),
        via=pl.coalesce(*stated, pl.when("is_retweet").then(pl.lit("retweet")), pl.lit("copy")),
    )
    named = reference.is_in(tweets["reference"].drop_nulls().implode())
    known = pl.concat(
        tweets.select(reference=id, target="row").filter(named).filter(reference.is_unique()) for id in IDS
    )
    known = known.unique("reference", keep="first")
    tweets = tweets.with_columns(
        target=reference.replace_strict(
            known["reference"], known["target"], default=None, return_dtype=pl.UInt32
        )
    )
    retweet, repeats = pl.col("via") == "retweet", pl.col("via").is_in(["retweet", "copy"])

    def first(key: str, among: pl.Expr) -> pl.Expr:
        """The first row with the same key, of those that are `among` some."""
        return pl.when(pl.col(key).is_not_null()).then(pl.when(among).then(row).min().over(key))

    def before(other: pl.Expr) -> pl.Expr:
        return pl.when(other < row).then(other)

    stand_in = first("reference", retweet)
    parent = pl.coalesce(
        "target",
        pl.when(stand_in != row).then(stand_in),
        pl.when(repeats).then(before(first("wording", ~retweet))),
        pl.when(retweet).then(before(first("opening", ~retweet))),
        pl.when(repeats).then(before(first("wording", pl.lit(True)))),
    )
    tweets = tweets.with_columns(parent=parent)
    return tweets.with_columns(
        source=_heads(tweets["parent"]),
        origin=_heads(tweets.select(pl.when(repeats).then("parent")).to_series()),
        missing=pl.when(retweet & pl.col("target").is_null()).then(reference),
    ).drop("reference", "target")


def _heads(parent: pl.Series) -> pl.Series:
    """Return the root of each row's tree, or the first row where references run in a circle."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows, linked = np.arange(len(parent)), parent.is_not_null().to_numpy()
    edges = (rows[linked], parent.drop_nulls().to_numpy())
    graph = coo_array((np.ones(linked.sum(), np.int8), edges), (len(rows), len(rows)))
    tree = connected_components(graph, directed=False)[1]
    order = np.lexsort((rows, linked, tree))
    return pl.Series(order[np.unique(tree[order], return_index=True)[1]][tree], dtype=pl.UInt32)
