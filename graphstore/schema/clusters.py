"""What a run of the embedding method keeps: its clusters, word vectors and map."""

import polars as pl

from graphstore.schema.tables import WORDS, Node, Table

VECTOR = pl.List(pl.Float64)

CLUSTER = Node(
    name="Cluster",
    columns={
        "id": pl.String,
        "cluster": pl.Int64,  # from 1, by falling size
        "dispersion": pl.Float64,
        "edge": pl.Float64,  # the cosine with the centre that nearly all its texts reach
        "centre": VECTOR,
        "representatives": WORDS,  # the ids of the tweets nearest the centre
    },
    order=("cluster",),
    by_run=True,
)

WORD_VECTOR = Node(name="WordVector", columns={"id": pl.String, "vector": VECTOR}, order=("id",), by_run=True)

POINT = Node(
    name="Point",
    columns={
        "id": pl.String,  # its tweet's
        "cluster": pl.Int64,
        "x": pl.Float64,
        "y": pl.Float64,
    },
    order=("id",),
    by_slot=True,
    by_run=True,
)

TABLES: tuple[Table, ...] = (CLUSTER, WORD_VECTOR, POINT)
