"""Exports that say less about the people in the data."""

import hmac
import os
from collections.abc import Callable

import polars as pl
import polars.selectors as cs

from topictide.core.errors import TopictideError

KEY = "TOPICTIDE_PSEUDONYM_KEY"
SHORTEST_KEY = 16
MENTION = r"@\w(?:[\w.@-]*\w)?"
NAMING_ID = r"^(?:at|https?)://|^tag:"
"""The ids of Bluesky and Mastodon posts spell out their author."""
ID_COLUMNS = ("id", "key", "tweet", "retweet_of", "reply_to", "quote_of", "headline")


def only_ids(frame: pl.DataFrame) -> pl.DataFrame:
    """Keep of tweets only their ids. Other tables hold no tweet's text and no author."""
    return frame.select("id") if "text" in frame.columns else frame


def pseudonymiser() -> Callable[[pl.DataFrame], pl.DataFrame]:
    """Return a function that puts authors under pseudonyms, which only the holder of the key can repeat."""
    key = os.environ.get(KEY, "").encode()
    if len(key) < SHORTEST_KEY:
        raise TopictideError(
            f"Pseudonyms need a secret key.\nSet {KEY} to at least {SHORTEST_KEY} random characters, and keep it."
        )

    def hidden(values: pl.Series) -> pl.Expr:
        known = values.drop_nulls().unique()
        pseudonyms = [hmac.new(key, value.encode(), "sha256").hexdigest()[:20] for value in known]
        return pl.col(values.name).replace(known, pl.Series(pseudonyms, dtype=pl.String))

    def pseudonymise(frame: pl.DataFrame) -> pl.DataFrame:
        changes = [
            hidden(frame[name].filter(frame[name].str.contains(NAMING_ID)))
            for name in ID_COLUMNS
            if name in frame
        ]
        if "author" in frame:
            changes.append(hidden(frame["author"]))
        changes.append(
            cs.by_name("text", "label", "phrase", require_all=False).str.replace_all(MENTION, "@user")
        )
        changes.append(
            cs.by_name("words", require_all=False).list.eval(pl.element().str.replace_all(MENTION, "@user"))
        )
        return frame.with_columns(changes).drop("author_name", strict=False)

    return pseudonymise
