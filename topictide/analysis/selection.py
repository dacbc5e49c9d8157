"""Pulling the tweets that a run looks at out of the store."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from graphstore.schema.corpus import TWEET
from graphstore.store import GraphStore
from topictide.analysis.settings import RunSettings
from topictide.matrices import SlotMatrices, to_matrices
from topictide.queries.words import holds
from topictide.words import Lexicon, query_forms

COLUMNS = ("slot", "id", "time", "author", "author_name", "lang", "words")


@dataclass(frozen=True)
class SlotData:
    slot: datetime
    tweets: pl.DataFrame
    matrices: SlotMatrices


def pull(
    store: GraphStore, slots: Collection[datetime], settings: RunSettings, lexicon: Lexicon
) -> Iterator[SlotData]:
    """Yield the slots in which any tweet passes the run's filters."""
    tweets = store.read(TWEET, slots=slots, columns=COLUMNS).filter(True, *_filters(settings, lexicon))
    for (slot,), own in tweets.partition_by("slot", as_dict=True).items():
        yield SlotData(slot, own, to_matrices(own))


def _filters(settings: RunSettings, lexicon: Lexicon) -> Iterator[pl.Expr]:
    if settings.since:
        yield pl.col("time") >= settings.since
    if settings.until:
        yield pl.col("time") < settings.until
    if settings.lang:
        yield pl.col("lang").is_in([lang.lower() for lang in settings.lang])
    if settings.matching:
        yield pl.any_horizontal(
            False, *(holds(form) for query in settings.matching for form in query_forms(query, lexicon))
        )
    if settings.exclude_authors:
        handles = [author.removeprefix("@").lower() for author in settings.exclude_authors]
        excluded = pl.col("author").is_in(settings.exclude_authors) | pl.col(
            "author_name"
        ).str.to_lowercase().is_in(handles)
        yield ~excluded.fill_null(False)
