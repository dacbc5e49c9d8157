"""The one pass over a run's tweets, which serves both stories and camps."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from datetime import datetime
from typing import Self

import numpy as np
import polars as pl

from graphstore.schema.topics import ABOUT
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.queries.relays import IDS, REFERENCES
from topictide.topics.camps import evidence
from topictide.topics.draft import Draft
from topictide.topics.selection import passing, run_query
from topictide.topics.wordings import wordings

LINKS = (*IDS, *REFERENCES.values())
TWEET_COLUMNS = ("slot", "time", "author", "writer", "wording", "text", "topic", *LINKS)


@dataclass(frozen=True)
class Reading:
    """Some columns of `Wordings`. A `topic` is a place among the run's sorted ids."""

    tweets: pl.DataFrame
    texts: pl.DataFrame
    spellings: pl.DataFrame

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        firsts = np.cumsum([0, *(part.texts.height for part in parts[:-1])]).tolist()
        tweets = (
            part.tweets.with_columns(pl.col("text") + at) for part, at in zip(parts, firsts, strict=True)
        )
        return cls(
            pl.concat(tweets, how="diagonal", rechunk=True),
            pl.concat((part.texts for part in parts), how="diagonal", rechunk=True),
            pl.concat(part.spellings for part in parts).unique("word"),
        )


def read_tweets(
    workspace: Stores,
    draft: Draft,
    settings: RunSettings,
    slots: Sequence[datetime],
    ids: pl.Series,
    pool: Executor,
) -> tuple[Reading, pl.DataFrame]:
    """Read the tweets of some slots that pass a run's filters, given the sorted `ids` of its topics.

    Also return what those tweets say about their authors' camps.
    """
    store, matching, numbers = workspace.store, run_query(workspace, draft.run, settings), pl.Enum(ids)

    def read(bundle: list[datetime]) -> tuple[Reading, pl.DataFrame]:
        rows = passing(store, bundle, settings, matching, (*LINKS, *evidence.COLUMNS))
        about = draft.read(store, ABOUT, bundle, ["tweet", "topic"])
        about = about.select(pl.col("topic").cast(numbers).to_physical().cast(pl.Int64), id="tweet")
        own = wordings(rows.join(about, on="id", how="left", maintain_order="left").rechunk())
        reading = Reading(own.tweets.select(TWEET_COLUMNS), own.texts, own.spellings)
        return reading, evidence.authors_texts(store, bundle, own)

    readings, texts = zip(*pool.map(read, workspace.bundles(slots)), strict=True)
    return Reading.joined(readings), pl.concat(texts)
