"""What ingest stores for each slot."""

import polars as pl

from graphstore.schema.tables import TIME, WORDS, Edge, End, Link, Node, Reference, Shared

AUTHOR = Shared("Author", "id")
WORD = Shared("Word", "text")

TWEET = Node(
    name="Tweet",
    columns={
        "id": pl.String,
        "source_id": pl.String,  # the id as the user wrote it, where that is not a platform id
        "time": TIME,
        "author": pl.String,
        "author_name": pl.String,
        "text": pl.String,
        "source_lang": pl.String,  # the language that the file states
        "retweet_of": pl.String,
        "reply_to": pl.String,
        "kept": pl.String,  # the user's own columns, as a JSON object of strings with sorted keys
        "retweeted_author": pl.String,  # the original's author, by id or else by handle
        "retweeted_name": pl.String,  # and by handle; quotes and replies have the same pair
        "quote_of": pl.String,
        "quoted_author": pl.String,
        "quoted_name": pl.String,
        "replied_author": pl.String,
        "replied_name": pl.String,
        # These three lists are null where the file has no such field, and only the text can tell.
        "mentions": WORDS,  # authors, by id or else by handle
        "mention_names": WORDS,  # the same authors, by handle or else by id
        "links": WORDS,  # unshortened where the file allows
        "retweet_count": pl.Int64,  # this and `like_count` are the original's, for a retweet
        "like_count": pl.Int64,
        "follower_count": pl.Int64,  # of the author
        "edited": TIME,  # when this text replaced an earlier one
        "local_id": pl.String,  # a Mastodon server's number for it, which replies and notices use
        "stated_author": pl.String,  # the handle that the file gave, where `author` has since become its id
        "lang": pl.String,
        "words": WORDS,
        "hashtags": WORDS,
    },
    order=("time", "id"),
    by_slot=True,
    indexed=("id", "author", "source_id", "retweet_of", "reply_to", "quote_of"),
    links=(Link("POSTED", AUTHOR, "author", {"name": "author_name"}),),
    aliases=("source_id", "local_id"),
    references=(
        Reference("RETWEETS", "retweet_of"),
        Reference("QUOTES", "quote_of"),
        Reference("REPLIES_TO", "reply_to"),
    ),
)

USED = Edge(
    name="USED",
    columns={"author": pl.String, "word": pl.String, "count": pl.Int64},
    order=("author", "word"),
    source=End(AUTHOR, "author"),
    target=End(WORD, "word"),
    by_slot=True,
    indexed=("author",),
)

LONG_TEXT = 60
PASSAGE = 15
"""A text of more than LONG_TEXT words is cut into passages of this many, and words co-occur within those."""

COOCCURS = Edge(
    name="COOCCURS",
    columns={
        "word": pl.String,
        "other": pl.String,  # sorts after `word`
        "count": pl.Int64,  # tweets that hold both
        "texts": pl.Int64,  # distinct texts that hold both
    },
    order=("word", "other"),
    source=End(WORD, "word"),
    target=End(WORD, "other"),
    by_slot=True,
)

SLOT = Node(
    name="Slot",
    columns={"id": pl.String, "tweets": pl.Int64, "texts": pl.Int64, "authors": pl.Int64, "tokens": pl.Int64},
    order=("id",),
    by_slot=True,
)

OCCURS = Edge(
    name="OCCURS",
    columns={
        "word": pl.String,
        "slot_id": pl.String,
        "count": pl.Int64,  # occurrences
        "tweets": pl.Int64,  # tweets that hold the word
        "texts": pl.Int64,  # distinct texts that hold it
    },
    order=("word",),
    source=End(WORD, "word"),
    target=End(SLOT, "slot_id"),
    by_slot=True,
    indexed=("word",),
)

TABLES = (TWEET, SLOT, USED, COOCCURS, OCCURS)
