"""Keeping erased tweets and authors out. Only fingerprints of their ids are remembered."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import polars as pl

from graphstore.catalog import Catalog
from graphstore.catalog.tables import ERASURES

Kind = Literal["tweet", "author", "handle"]

HANDLE = pl.col("author_name").str.to_lowercase()
RETWEETED_HANDLE = pl.col("text").str.extract(r"^RT @([\w.@-]+\w)", 1).str.to_lowercase()


def fingerprints(kind: Kind, values: Iterable[str]) -> list[str]:
    return [f"{kind}:{hashlib.blake2b(value.encode(), digest_size=16).hexdigest()}" for value in values]


@dataclass(frozen=True)
class Suppression:
    erased: frozenset[str] = frozenset()

    @classmethod
    def load(cls, catalog: Catalog) -> Suppression:
        return cls(frozenset(row["digest"] for row in catalog.rows(ERASURES)))

    def allowed(self, tweets: pl.DataFrame) -> pl.DataFrame:
        """Drop the tweets that are erased, are by an erased author, or are retweets of either."""
        if not self.erased:
            return tweets
        fields: list[tuple[Kind, pl.Expr]] = [
            ("tweet", pl.col("id")),
            ("tweet", pl.col("retweet_of")),
            ("author", pl.col("author")),
            ("handle", HANDLE),
            ("handle", RETWEETED_HANDLE),
        ]
        hits = []
        for kind, field in fields:
            values = tweets.select(field.drop_nulls().unique()).to_series()
            erased = values.filter([mark in self.erased for mark in fingerprints(kind, values.to_list())])
            hits.append(field.is_in(erased.implode()).fill_null(False))
        return tweets.filter(~pl.any_horizontal(hits))
