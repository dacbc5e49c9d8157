"""Keeping erased tweets and authors out. Only fingerprints of their ids are remembered."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

import polars as pl

from graphstore.catalog import Catalog
from graphstore.catalog.tables import ERASURES
from topictide.corpus.old_ids import BARE_AUTHOR, old_ids
from topictide.readers.ids import OWN_FILE

Kind = Literal["tweet", "author", "handle", "alias", "wording"]
"""A `handle` was erased by name. An `alias` is the handle of an erased id, which another id may also have."""

TYPED_RETWEET = r"(?s)^RT @([\w.@-]*\w):? (.*)"
OPENING = 80
"""A retweet that is known only by its text may be cut short, so its first characters stand for it."""

HANDLE = pl.col("author_name").str.to_lowercase()
WORDING = pl.concat_str(HANDLE.fill_null(""), pl.col("text").str.head(OPENING), separator=" ")
_retweeted_handle = pl.col("text").str.extract(TYPED_RETWEET, 1).str.to_lowercase()
_retweeted_text = pl.col("text").str.extract(TYPED_RETWEET, 2).str.head(OPENING)


def _has_id(author: str, name: str) -> pl.Expr:
    """Whether a row names this person by a platform's user id, and not only by a handle or a file's own id."""
    given = pl.col(author)
    return given.ne_missing(pl.col(name).fill_null(given)) & ~given.str.contains(OWN_FILE, literal=True)


_RETWEETED = (
    *(pl.col(own).str.to_lowercase() for own in ("retweeted_author", "retweeted_name")),
    _retweeted_handle,
)

FIELDS: tuple[tuple[Kind, pl.Expr], ...] = (
    ("tweet", pl.col("id")),
    ("tweet", pl.col("local_id")),
    ("tweet", pl.when(pl.col("edited").is_not_null()).then("source_id")),
    ("tweet", pl.col("retweet_of")),
    ("author", pl.col("author")),
    ("author", pl.col("retweeted_author")),
    *(("handle", handle) for handle in (HANDLE, *_RETWEETED)),
    ("alias", pl.when(~_has_id("author", "author_name")).then(HANDLE)),
    *(("alias", pl.when(~_has_id("retweeted_author", "retweeted_name")).then(own)) for own in _RETWEETED),
    ("wording", _retweeted_handle + " " + _retweeted_text),
    ("wording", " " + _retweeted_text),
)


def fingerprints(kind: Kind, values: Iterable[str]) -> list[str]:
    return [f"{kind}:{hashlib.blake2b(value.encode(), digest_size=16).hexdigest()}" for value in values]


@dataclass(frozen=True)
class Suppression:
    erased: frozenset[str] = frozenset()
    from_format_1: bool = False
    values: Mapping[Kind, Collection[str]] | None = None
    """What the fingerprints stand for, where that is known. Then no value need be hashed to be looked up."""

    @classmethod
    def of(cls, values: Mapping[Kind, Collection[str]]) -> Suppression:
        marks = (mark for kind, own in values.items() for mark in fingerprints(kind, own))
        return cls(frozenset(marks), values=values)

    @classmethod
    def load(cls, catalog: Catalog) -> Suppression:
        return cls(
            frozenset(row["digest"] for row in catalog.rows(ERASURES)), bool(catalog.fact("from_format_1"))
        )

    def among(self, kind: Kind, values: pl.Series) -> pl.Series:
        """Return those of some values that were erased."""
        if self.values is not None:
            return values.filter(values.is_in(pl.Series(list(self.values[kind]), dtype=pl.String).implode()))
        erased = [mark in self.erased for mark in fingerprints(kind, values)]
        return values.filter(pl.Series(erased, dtype=pl.Boolean))

    def allowed(self, tweets: pl.DataFrame) -> pl.DataFrame:
        """Drop the tweets that are erased, are by an erased author, or are retweets of either."""
        if not self.erased:
            return tweets
        hits = [field.is_in(self._erased(kind, tweets, field)) for kind, field in FIELDS]
        return tweets.filter(~pl.any_horizontal(hits).fill_null(False))

    def admitted(self, tweets: pl.DataFrame) -> pl.DataFrame:
        """Do the same for tweets that are read from a file, which may have been erased under other ids."""
        if self.erased and self.from_format_1:
            old = old_ids(tweets)
            gone = old.filter(pl.col("old").is_in(self._erased("tweet", old, pl.col("old"))))["id"]
            by_erased = BARE_AUTHOR.is_in(self._erased("author", tweets, BARE_AUTHOR)).fill_null(False)
            tweets = tweets.filter(~pl.col("id").is_in(gone.implode()) & ~by_erased)
        return self.allowed(tweets)

    def _erased(self, kind: Kind, rows: pl.DataFrame, field: pl.Expr) -> pl.Series:
        return self.among(kind, rows.select(field.drop_nulls().unique()).to_series()).implode()
