"""How much attention each author gets from the others."""

import polars as pl

RECEIVED = {
    "retweet": ("retweeted", "retweeters"),
    "quote": ("quoted", "quoters"),
    "reply": ("replied", "repliers"),
    "mention": ("mentioned", "mentioners"),
}
"""The columns that say how often others did each thing to an author, and how many did."""
COUNTS = tuple(column for columns in RECEIVED.values() for column in columns)


def with_standing(authors: pl.DataFrame, edges: pl.DataFrame) -> pl.DataFrame:
    """Add COUNTS and `pagerank` from edges with `source`, `target`, `kind` and `count`.

    `authors` holds both ends of every edge. What authors do to themselves, as in a thread, does not count.
    """
    authors = authors.sort("author")
    places = authors.select("author").with_row_index("place")
    edges = edges.select("source", "target", "kind", "count").filter(pl.col("source") != pl.col("target"))
    for end in ("source", "target"):
        edges = edges.join(places, left_on=end, right_on="author").drop(end).rename({"place": end})
    pairs = edges.group_by("kind", "source", "target").agg(pl.sum("count").cast(pl.Int64))
    counts = places.select(target="place")
    for kind, (times, people) in RECEIVED.items():
        received = (
            pairs.filter(kind=kind)
            .group_by("target")
            .agg(pl.sum("count").alias(times), pl.len().alias(people))
        )
        counts = counts.join(received, on="target", how="left", maintain_order="left")
    counts = counts.drop("target").fill_null(0).cast(pl.Int64)
    return authors.hstack(counts).with_columns(_pagerank(pairs, authors.height))


def _pagerank(pairs: pl.DataFrame, authors: int) -> pl.Series:
    """Attention flows from the author who refers to the one referred to. Without edges it means nothing."""
    if pairs.is_empty():
        return pl.repeat(None, authors, dtype=pl.Float64, eager=True).alias("pagerank")
    import igraph

    edges = pairs.group_by("source", "target").agg(pl.sum("count")).sort("source", "target")
    graph = igraph.Graph(authors, edges.select("source", "target").to_numpy(), directed=True)
    return pl.Series("pagerank", graph.pagerank(weights=edges["count"].to_list())).round_sig_figs(6)
