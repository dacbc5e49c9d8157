"""Cells that hold a value as Python prints it: an API's nested fields saved through pandas, or encoded text."""

import ast
from collections.abc import Iterable

import polars as pl

from topictide.readers.platforms.fields import pick
from topictide.readers.texts import without_surrogates

# A user may be printed with calls in it, such as datetime(…), so it is searched and not parsed.
_USER = r"^\s*(\{|User\()"
_USER_KEYS = {"author": "id|did", "author_name": "screen_name|username|handle"}
_ESCAPE = r"""\\[nrt'\\]|\\x[0-9a-f]{2}"""
_BYTES = rf"""^ *b(?:'(?:[ -~&&[^'\\]]|{_ESCAPE})*'|"(?:[ -~&&[^"\\]]|{_ESCAPE})*")$"""

TWEETS: dict[str, dict[str, tuple[str, ...]]] = {
    "extended_tweet": {"text": ("full_text",)},
    "retweeted_status": {
        "text": ("extended_tweet.full_text", "full_text", "text"),
        "retweet_of": ("id_str", "id"),
        "retweeted_author": ("user.id_str", "user.id"),
    },
}
"""For each column that may hold part of a tweet, the paths of its fields. The later column wins."""


def user_fields(cell: pl.Expr) -> dict[str, pl.Expr]:
    """Return the id and handle of a printed user, which are null for any other cell."""
    user = pl.when(cell.str.contains(_USER)).then(cell)
    return {
        role: user.str.extract(rf"""['"](?:{keys})['"]: *u?['"]?([^'",}}]+)""")
        for role, keys in _USER_KEYS.items()
    }


def decoded(cell: pl.Expr) -> pl.Expr:
    """Restore a text that was encoded before it was saved, and so reads b'Caf\\xc3\\xa9'."""
    encoded = pl.when(cell.str.contains(_BYTES)).then(cell)
    text = encoded.map_elements(lambda own: ast.literal_eval(own).decode(errors="replace"), pl.String)
    return pl.coalesce(text, cell)


def tweet_fields(kind: str, cells: pl.Series) -> dict[str, pl.Expr]:
    roles = TWEETS[kind]
    rows = [_picked(cell, roles.values()) or [None] * len(roles) for cell in cells.str.strip_chars()]
    found = pl.DataFrame(rows, dict.fromkeys(roles, pl.String), orient="row")
    return {role: pl.lit(found[role]) for role in roles}


def _picked(cell: str | None, fields: Iterable[tuple[str, ...]]) -> list[str | None] | None:
    if not cell or not cell.startswith("{"):
        return None
    try:
        record = ast.literal_eval(cell)
        return [(value := pick(record, *paths)) and without_surrogates(value) for paths in fields]
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None  # A spreadsheet cuts long cells short. The row's own text then stands.
