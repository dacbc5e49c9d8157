"""A run's stories, the tweets that tell them, and the lineages that they are made of."""

import polars as pl

from graphstore.schema.corpus import TWEET
from graphstore.schema.tables import TIME, WORDS, Edge, End, Node
from graphstore.schema.topics import LINEAGE

STORY = Node(
    name="Story",
    columns={
        "id": pl.String,
        "label": pl.String,  # the user's name for it, or else its `phrase`
        "kind": pl.String,
        "start": TIME,  # the time of its first tweet
        "peak": TIME,  # the time of its middle tweet in its busiest slot
        "end": TIME,  # the time of its last tweet
        "tweets": pl.Int64,
        "authors": pl.Int64,
        "texts": pl.Int64,
        "share": pl.Float64,  # of the tweets that the run looked at
        "onset": TIME,  # when it took off, which stray early tweets do not move
        "salience": pl.Float64,
        "lineage": pl.String,  # the one that holds most of its tweets
        "headline": pl.String,  # a tweet's key
        "phrase": pl.String,
        "words": WORDS,
        "hidden": pl.Boolean,
        "merged": pl.Boolean,  # whether the user made it from several
    },
    order=("id",),
    by_run=True,
)

# A part holds a block of slots, and is named by the first. It is written when the run is published, never as a draft.
TELLS = Edge(
    name="TELLS",
    # The tweet's time and author are copied, so that a story can be counted without reading its tweets.
    columns={"tweet": pl.String, "story": pl.String, "time": TIME, "author": pl.String, "weight": pl.Float64},
    order=("story", "time", "tweet"),
    source=End(TWEET, "tweet"),
    target=End(STORY, "story"),
    by_slot=True,
    by_run=True,
)

LINEAGE_PART_OF = Edge(
    name="LINEAGE_PART_OF",
    type="PART_OF",
    columns={"lineage": pl.String, "story": pl.String},
    order=("lineage",),
    source=End(LINEAGE, "lineage"),
    target=End(STORY, "story"),
    by_run=True,
)

TABLES = (STORY, TELLS, LINEAGE_PART_OF)
