"""Breakpoints, and the n-grams that stand in for tweets in a workspace of Google Books counts."""

import polars as pl

from graphstore.schema.tables import TIME, WORDS, Node, Table

NGRAM = Node(
    name="Ngram",
    columns={
        "id": pl.String,
        "text": pl.String,  # empty in the row that holds the year's totals
        "matches": pl.Int64,
        "volumes": pl.Int64,
        "lang": pl.String,
        "words": WORDS,
    },
    order=("text",),
    by_slot=True,
)

BREAKPOINT = Node(
    name="Breakpoint",
    columns={
        "id": pl.String,
        "subject": pl.String,  # a word, or empty for the whole stream
        "time": TIME,
        "kind": pl.String,
        "strength": pl.Float64,
        "ratio": pl.Float64,  # of a word's frequency after it and before
        "rose": WORDS,
        "fell": WORDS,
        "digest": pl.String,  # of the slots as they were when it was found
    },
    order=("id",),
)

TABLES: tuple[Table, ...] = (NGRAM, BREAKPOINT)
