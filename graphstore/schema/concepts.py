"""Thesauri, their concepts, and the tweets that mention those."""

import polars as pl

from graphstore.schema.corpus import TWEET
from graphstore.schema.tables import WORDS, Edge, End, Node, Table

THESAURUS = Node(
    name="Thesaurus",
    columns={
        "id": pl.String,  # a fingerprint of its contents
        "lang": pl.String,  # in which its concepts are named
    },
    order=("id",),
)

CONCEPT = Node(
    name="Concept",
    columns={
        "id": pl.String,
        "thesaurus": pl.String,
        "uri": pl.String,
        "name": pl.String,  # as it stands among a topic's words
        "leaf": pl.Boolean,
        "labels": WORDS,
        "langs": WORDS,  # of each label; empty where it states none
        "preferred": pl.Int64,  # how many of the labels, from the first, are preferred ones
    },
    order=("id",),
)

BROADER = Edge(
    name="BROADER",
    columns={"concept": pl.String, "broader": pl.String, "thesaurus": pl.String},
    order=("concept", "broader"),
    source=End(CONCEPT, "concept"),
    target=End(CONCEPT, "broader"),
)

MENTIONS = Edge(
    name="MENTIONS",
    columns={"tweet": pl.String, "concept": pl.String},
    order=("concept", "tweet"),
    source=End(TWEET, "tweet"),
    target=End(CONCEPT, "concept"),
    by_slot=True,
    by_run=True,
)

THESAURUS_TABLES: tuple[Table, ...] = (THESAURUS, CONCEPT, BROADER)
"""These come from the user's files, so they cannot be made again from the tweets."""

TABLES: tuple[Table, ...] = (*THESAURUS_TABLES, MENTIONS)
