"""Exports that say less about the people in the data."""

import hmac
import os
from collections.abc import Callable

import polars as pl
import polars.selectors as cs

from topictide.core.errors import TopictideError
from topictide.queries.authors.references import NAMING_ID, PROFILE_LINK

KEY = "TOPICTIDE_PSEUDONYM_KEY"
SHORTEST_KEY = 16
MENTION = r"[@＠]\w(?:[\w.@-]*\w)?"
ID_COLUMNS = ("id", "key", "tweet", "retweet_of", "reply_to", "quote_of", "headline")
PLATFORM_ID = r"^[0-9]+$|^did:"
"""An `author` of any other form is a handle, or spells one out."""


def only_ids(frame: pl.DataFrame) -> pl.DataFrame:
    """Keep of tweets and of authors only their ids. An author who is known only by name has none."""
    if "text" in frame:
        return frame.select(cs.by_name("id", "tweet", require_all=False))
    if _is_of_authors(frame):
        return frame.select("author").filter(pl.col("author").str.contains(PLATFORM_ID))
    return frame.with_columns(
        pl.when(pl.col(name).str.contains(PLATFORM_ID)).then(name) for name in _people(frame)
    )


def numbered(authors: pl.Series) -> pl.Series:
    """Keep the platforms' ids, and give the other authors numbers that say nothing of their names."""
    author = pl.col(authors.name)
    number = pl.format("n{}", pl.int_range(pl.len()).shuffle(seed=0))
    return (
        authors.to_frame()
        .select(pl.when(author.str.contains(PLATFORM_ID)).then(author).otherwise(number))
        .to_series()
    )


def pseudonyms() -> Callable[[pl.Series], pl.Series]:
    """Return a function that gives each value a pseudonym, which only the holder of the key can repeat."""
    key = os.environ.get(KEY, "").encode()
    if len(key) < SHORTEST_KEY:
        raise TopictideError(
            f"Pseudonyms need a secret key.\nSet {KEY} to at least {SHORTEST_KEY} random characters, and keep it."
        )

    def hidden(values: pl.Series) -> pl.Series:
        known = values.drop_nulls().unique()
        hashes = [hmac.new(key, value.encode(), "sha256").hexdigest()[:20] for value in known]
        return values.replace(known, pl.Series(hashes, dtype=pl.String))

    return hidden


def pseudonymiser() -> Callable[[pl.DataFrame], pl.DataFrame]:
    """Return a function that puts a table's authors under pseudonyms."""
    hidden = pseudonyms()

    def pseudonymise(frame: pl.DataFrame) -> pl.DataFrame:
        ids = frame.select(cs.by_name(ID_COLUMNS, require_all=False))
        frame = frame.with_columns(
            *(
                hidden(own.set(~own.str.contains(NAMING_ID).fill_null(False), None)).fill_null(own)
                for own in ids
            ),
            *(hidden(frame[name]) for name in _people(frame)),
            _unnamed(cs.by_name("text", "label", "phrase", require_all=False)),
            cs.by_name("words", require_all=False).list.eval(_unnamed(pl.element())),
        )
        if _is_of_authors(frame):
            # An exact count of followers all but names an account, and ties were in the order of the names.
            frame = frame.with_columns(name="author", followers=pl.lit(None, pl.Int64)).sort(
                -pl.col("tweets"), "author"
            )
        return frame.drop("author_name", strict=False)

    return pseudonymise


def _unnamed(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(PROFILE_LINK, "${1}user").str.replace_all(MENTION, "@user")


def _is_of_authors(frame: pl.DataFrame) -> bool:
    return {"author", "name", "automated", "followers"} <= {*frame.columns} and "text" not in frame


def _people(frame: pl.DataFrame) -> list[str]:
    """Return the columns that hold authors. In transitions, `source` and `target` are topics."""
    ends = ["source", "target"] if {"tweet", "source", "target", "kind"} <= {*frame.columns} else []
    return ends + ["author"] * ("author" in frame)
