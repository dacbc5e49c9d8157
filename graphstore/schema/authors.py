"""Who refers to whom, what they link to, and what is known of each author."""

import polars as pl

from graphstore.schema.corpus import AUTHOR, SLOT, TWEET
from graphstore.schema.tables import TIME, WORDS, Edge, End, Node, Shared

NUMBERS = pl.List(pl.Int64)
LINK = Shared("Link", "url")

APPEARS = Edge(
    name="APPEARS",
    columns={
        "author": pl.String,
        "slot_id": pl.String,
        "name": pl.String,  # as the files spell it; an author has a row for each spelling
        "handle": pl.String,  # the name in lower case
        "identified": pl.Boolean,  # the files give an id with this name
        "named": pl.Int64,  # how often others' tweets refer to it
        "tweets": pl.Int64,
        "retweets": pl.Int64,
        "first": TIME,
        "last": TIME,
        "followers": pl.Int64,
        "retweet_times": NUMBERS,  # seconds since 1970
        # One entry for each of the other tweets: its time, and checksums of its parts or 0 for none.
        "times": NUMBERS,
        "openings": NUMBERS,
        "closings": NUMBERS,
        "wordings": NUMBERS,
        "links": NUMBERS,
    },
    order=("author", "name", "identified"),
    source=End(AUTHOR, "author"),
    target=End(SLOT, "slot_id"),
    by_slot=True,
    indexed=("handle",),
)

REFERS_TO = Edge(
    name="REFERS_TO",
    columns={
        "tweet": pl.String,
        "time": TIME,
        "author": pl.String,
        "target": pl.String,
        "kind": pl.String,
        "handle": pl.String,  # as the tweet spells it, where the file gives no id with it
    },
    order=("time", "tweet", "kind", "target", "handle"),
    source=End(TWEET, "tweet"),
    target=End(AUTHOR, "target"),
    by_slot=True,
)


def _between_authors(name: str) -> Edge:
    return Edge(
        name=name,
        columns={"source": pl.String, "target": pl.String, "count": pl.Int64},
        order=("source", "target"),
        source=End(AUTHOR, "source"),
        target=End(AUTHOR, "target"),
        by_slot=True,
    )


RETWEETED, QUOTED, REPLIED, MENTIONED = map(_between_authors, ("RETWEETED", "QUOTED", "REPLIED", "MENTIONED"))
INTERACTIONS = {"retweet": RETWEETED, "quote": QUOTED, "reply": REPLIED, "mention": MENTIONED}
"""The sums of REFERS_TO for each kind."""

SHARES = Edge(
    name="SHARES",
    columns={"tweet": pl.String, "author": pl.String, "url": pl.String, "domain": pl.String},
    order=("tweet", "url"),
    source=End(TWEET, "tweet"),
    target=End(LINK, "url", properties={"domain": "domain"}),
    by_slot=True,
)

PROFILE = Node(
    name="Profile",
    columns={
        "id": pl.String,  # the author's
        "name": pl.String,
        "tweets": pl.Int64,
        "retweets": pl.Int64,  # those of the tweets that are retweets
        "first": TIME,
        "last": TIME,
        "followers": pl.Int64,
        # How often others did each to this author, and how many did.
        "retweeted": pl.Int64,
        "retweeters": pl.Int64,
        "quoted": pl.Int64,
        "quoters": pl.Int64,
        "replied": pl.Int64,
        "repliers": pl.Int64,
        "mentioned": pl.Int64,
        "mentioners": pl.Int64,
        "pagerank": pl.Float64,
        "automated": pl.Float64,
        "reasons": pl.String,
        "group": pl.Int64,
    },
    order=("id",),
)

COPOSTING_GROUP = Node(
    name="CopostingGroup",
    columns={
        "id": pl.String,
        "group": pl.Int64,
        "authors": pl.Int64,
        "pairs": pl.Int64,
        "tweets": pl.Int64,  # those whose text or link another member also posted
        "together": pl.Int64,  # those that another member posted within the window
        "first": TIME,
        "last": TIME,
        "example": pl.String,
        "members": WORDS,
    },
    order=("group",),
)

SLOT_TABLES = (APPEARS, REFERS_TO, *INTERACTIONS.values(), SHARES)
TABLES = (*SLOT_TABLES, PROFILE, COPOSTING_GROUP)
