"""What every run stores: topics by slot, and the transitions and lineages between them."""

import polars as pl

from graphstore.schema.corpus import AUTHOR, TWEET, WORD
from graphstore.schema.tables import TIME, WORDS, Edge, End, Node

TOPIC = Node(
    name="Topic",
    columns={
        "id": pl.String,
        "rank": pl.Int64,
        "label": pl.String,
        "tweets": pl.Int64,
        "texts": pl.Int64,
        "authors": pl.Int64,
        "coherence": pl.Float64,
        "npmi": pl.Float64,
        "distinct_share": pl.Float64,
        "top_author_share": pl.Float64,
        "denying": pl.Int64,  # distinct texts with a word of denial or doubt
        "negating": pl.Int64,  # distinct texts with such a word or a negation
        "stability": pl.Float64,  # how often it comes back under other seeds, if that was asked
        "words": WORDS,
    },
    order=("rank",),
    by_slot=True,
    by_run=True,
)

HAS_WORD = Edge(
    name="HAS_WORD",
    columns={"topic": pl.String, "word": pl.String, "weight": pl.Float64, "rank": pl.Int64},
    order=("topic", "rank"),
    source=End(TOPIC, "topic"),
    target=End(WORD, "word"),
    by_slot=True,
    by_run=True,
)

HAS_AUTHOR = Edge(
    name="HAS_AUTHOR",
    columns={"topic": pl.String, "author": pl.String, "weight": pl.Float64, "rank": pl.Int64},
    order=("topic", "rank"),
    source=End(TOPIC, "topic"),
    target=End(AUTHOR, "author"),
    by_slot=True,
    by_run=True,
)

ABOUT = Edge(
    name="ABOUT",
    columns={"tweet": pl.String, "topic": pl.String, "weight": pl.Float64, "rank": pl.Int64},
    order=("topic", "rank"),
    source=End(TWEET, "tweet"),
    target=End(TOPIC, "topic"),
    by_slot=True,
    by_run=True,
)

BECOMES = Edge(
    name="BECOMES",
    columns={
        "source": pl.String,
        "target": pl.String,
        "weight": pl.Float64,
        "word_overlap": pl.Float64,
        "author_overlap": pl.Float64,
    },
    order=("target", "source"),
    source=End(TOPIC, "source"),
    target=End(TOPIC, "target"),
    by_run=True,
)

LINEAGE = Node(
    name="Lineage",
    columns={
        "id": pl.String,
        "label": pl.String,
        "kind": pl.String,
        "start": TIME,
        "end": TIME,
        "peak": TIME,
        "slots": pl.Int64,
        "tweets": pl.Int64,
        "texts": pl.Int64,
        "salience": pl.Float64,
        "origin": pl.String,
        "fate": pl.String,
        "hidden": pl.Boolean,
        "words": WORDS,
    },
    order=("id",),
    by_run=True,
)

PART_OF = Edge(
    name="PART_OF",
    columns={"topic": pl.String, "lineage": pl.String, "events": WORDS},
    order=("topic",),
    source=End(TOPIC, "topic"),
    target=End(LINEAGE, "lineage"),
    by_run=True,
)

TABLES = (TOPIC, HAS_WORD, HAS_AUTHOR, ABOUT, LINEAGE, BECOMES, PART_OF)
