"""Pulling the tweets that a run looks at out of the store."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import starmap
from typing import TYPE_CHECKING

import polars as pl

from graphstore.schema.corpus import TWEET
from graphstore.store import GraphStore
from topictide.core.errors import TopictideError
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.queries.authors.profiles import marked_among
from topictide.queries.search import Query, Texts, read_query
from topictide.queries.search.terms import AnyOf
from topictide.topics.parents import LostRunError, tweets_within
from topictide.words import Lexicon, tokenise
from topictide.words.emoji import without_emoji

if TYPE_CHECKING:
    from topictide.topics.matrices import SlotMatrices

COLUMNS = ("slot", "id", "time", "author", "author_name", "lang", "words")
TAGS = r"[#＃@]\w+"


@dataclass(frozen=True)
class SlotData:
    slot: datetime
    tweets: pl.DataFrame
    """With their `units`, which the matrices count: words, concepts or both."""
    matrices: SlotMatrices


def pull(
    store: GraphStore,
    slots: Collection[datetime],
    settings: RunSettings,
    lexicon: Lexicon,
    matching: Query | None,
) -> Iterator[SlotData]:
    """Give the slots in which any tweet passes the run's filters."""
    from topictide.topics.matrices import each_slot

    tweets = select(store, slots, settings, lexicon, matching)
    return starmap(SlotData, each_slot(tweets, matrices_of(tweets)))


def matrices_of(tweets: pl.DataFrame) -> SlotMatrices:
    from topictide.topics.matrices import to_matrices

    return to_matrices(tweets, "units" if "concepts" in tweets else "words")


def select(
    store: GraphStore,
    slots: Collection[datetime],
    settings: RunSettings,
    lexicon: Lexicon,
    matching: Query | None,
) -> pl.DataFrame:
    """Return the tweets that pass the run's filters, with their `units`. `matching` is from `run_query`."""
    more = ["text"] if settings.thesaurus or settings.method == "embedding" else []
    return with_units(store, passing(store, slots, settings, matching, more), settings, lexicon)


def passing(
    store: GraphStore,
    slots: Collection[datetime],
    settings: RunSettings,
    matching: Query | None,
    more: Sequence[str],
    *,
    words: bool = True,
) -> pl.DataFrame:
    """Return COLUMNS and some `more` of the tweets that pass the run's filters. `words` are half of the work."""
    filters = list(_filters(settings))
    if settings.within:
        inside = tweets_within(store, settings.within, slots)
        slots = set(inside["slot"])
        filters.append(pl.col("id").is_in(inside["tweet"].implode()))
    columns = [name for name in dict.fromkeys([*COLUMNS, *more]) if words or name != "words"]
    searched = list(dict.fromkeys([*columns, "words", "text", "kept"])) if matching else columns
    tweets = store.read(TWEET, slots=slots, columns=searched)
    if settings.exclude_automated:
        filters.append(
            ~pl.col("author").is_in(marked_among(store, tweets["author"]).implode()).fill_null(False)
        )
    return tweets.filter(matching.holds(Texts(tweets)) if matching else True, *filters).select(columns)


def run_query(workspace: Stores, run: str, settings: RunSettings) -> Query | None:
    """Read the run's --matching queries, of which a tweet must match one."""
    if any(f"story:{run}/" in text.replace('"', "") for text in settings.matching):
        raise TopictideError(
            f"Run {run} cannot rest on one of its own stories.\nName the new run with --run."
        )
    try:
        queries = tuple(read_query(workspace, text) for text in settings.matching)
    except TopictideError as error:
        # An erasure must not stop at a run whose query names a story that has gone.
        raise LostRunError(str(error)) from error
    return AnyOf(queries) if queries[1:] else next(iter(queries), None)


def with_units(
    store: GraphStore, tweets: pl.DataFrame, settings: RunSettings, lexicon: Lexicon
) -> pl.DataFrame:
    """Add what the run makes of each tweet: its `units`, and with a thesaurus the ids of its `concepts`."""
    if settings.method == "embedding" and settings.preset:
        # That paper takes out hashtags and mentions.
        bare = tweets["text"].str.replace_all(TAGS, " ")
        tweets = tweets.with_columns(
            bare, tokenise(bare, tweets["lang"], lexicon, tweets.get_column("slot", default=None))["words"]
        )
    tweets = tweets.with_columns(without_emoji(pl.col("words")))
    if not settings.thesaurus:
        return tweets.with_columns(units="words")
    from topictide.concepts.units import annotator_for

    return annotator_for(store, settings.thesaurus, lexicon).annotate(tweets, settings.made_of)


def _filters(settings: RunSettings) -> Iterator[pl.Expr]:
    if settings.since:
        yield pl.col("time") >= settings.since
    if settings.until:
        yield pl.col("time") < settings.until
    if settings.lang:
        yield pl.col("lang").is_in([lang.lower() for lang in settings.lang])
    if settings.exclude_authors:
        handles = [author.removeprefix("@").lower() for author in settings.exclude_authors]
        excluded = pl.col("author").is_in(settings.exclude_authors) | pl.col(
            "author_name"
        ).str.to_lowercase().is_in(handles)
        yield ~excluded.fill_null(False)
