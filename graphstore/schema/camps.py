"""Who disagreed: camps of authors, and claims with the tweets that challenge them."""

import polars as pl

from graphstore.schema.corpus import AUTHOR, TWEET
from graphstore.schema.tables import TIME, WORDS, Edge, End, Node

CAMP = Node(
    name="Camp",
    columns={
        "id": pl.String,
        "label": pl.String,
        "division": pl.Int64,  # the same for camps that keep apart from each other
        "authors": pl.Int64,
        # These describe the division.
        "separation": pl.Float64,
        "z": pl.Float64,
        "returning": pl.Int64,
        "crossed": pl.Int64,
        "expected": pl.Float64,
        "lineages": WORDS,  # the subject on which it was found, or none for the whole corpus
    },
    order=("id",),
    by_run=True,
)

MEMBER_OF = Edge(
    name="MEMBER_OF",
    columns={"author": pl.String, "camp": pl.String, "weight": pl.Float64},
    order=("author",),
    source=End(AUTHOR, "author"),
    target=End(CAMP, "camp"),
    by_run=True,
)

CLAIM = Node(
    name="Claim",
    columns={
        "id": pl.String,  # of the source, or of the first tweet that relays it where that is not stored
        "tweet": pl.String,  # the source's id as the user wrote it
        "stored": pl.Boolean,  # whether the source itself is
        "time": TIME,
        "relays": pl.Int64,
        "retweet_count": pl.Int64,  # the platform's, where the file has it
        "challenged": pl.Float64,
        "challenges": pl.Int64,
        "first_challenge": TIME,
        "relays_before": pl.Int64,
        "relays_after": pl.Int64,
        "spreaders": pl.Int64,
        "switched": pl.Int64,  # spreaders who later posted or relayed a challenge
        "relay_seconds": pl.List(pl.Int64),  # how long after `time` each relay came
        "digest": pl.String,  # of the tweets and cues from which it was found
    },
    order=("id",),
)

STATES = Edge(
    name="STATES",
    columns={"tweet": pl.String, "claim": pl.String},
    order=("claim",),
    source=End(TWEET, "tweet"),
    target=End(CLAIM, "claim"),
)

CHALLENGES = Edge(
    name="CHALLENGES",
    columns={
        "tweet": pl.String,
        "claim": pl.String,
        "time": TIME,
        "kind": pl.String,  # denial or question
        "cue": pl.String,
        "via": pl.String,  # reply, quote or repeat
        "origin": pl.String,  # the challenge that this tweet copies or retweets, or else itself
        "retweet_count": pl.Int64,  # the platform's
        "switched": pl.Boolean,  # its author had spread the claim
    },
    order=("claim", "time", "tweet"),
    source=End(TWEET, "tweet"),
    target=End(CLAIM, "claim"),
)

TABLES = (CAMP, MEMBER_OF, CLAIM, STATES, CHALLENGES)
