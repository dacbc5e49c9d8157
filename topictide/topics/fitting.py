"""Finding the topics of some slots, and writing them to a run's draft."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl

from analytics.topics import Topics
from graphstore.schema import TABLES
from graphstore.schema.concepts import MENTIONS
from graphstore.schema.tables import Table
from graphstore.schema.topics import TOPIC
from graphstore.store import Part
from topictide.core.bundles import bundles
from topictide.core.config import Config
from topictide.core.runs import draft_of
from topictide.core.settings import RunSettings
from topictide.queries.search import Query
from topictide.topics.describing import describe
from topictide.topics.methods import METHODS
from topictide.topics.selection import SlotData, pull
from topictide.topics.stability import stabilities
from topictide.words import Lexicon


@dataclass(frozen=True)
class CorpusTopics:
    """What a method whose scope is the corpus returns."""

    topics: Sequence[Topics]
    """One for each slot that it was given."""
    tables: Mapping[Table, pl.DataFrame] = field(default_factory=dict)
    """More rows for the run as a whole, such as a model."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """What the catalog should record of the run, as JSON."""
    by_slot: Mapping[datetime, Mapping[Table, pl.DataFrame]] = field(default_factory=dict)
    """More rows for each slot."""


@dataclass(frozen=True)
class Fitted:
    topics: Mapping[datetime, int]
    """How many topics each slot has."""
    tables: Mapping[Table, pl.DataFrame]
    details: Mapping[str, Any]
    tweets: int
    matched: int
    """The tweets that count towards a concept."""


@dataclass(frozen=True)
class FitSlots:
    config: Config
    run: str
    settings: RunSettings
    lexicon: Lexicon
    slots: Sequence[datetime]
    matching: Query | None = None

    def __call__(self) -> Fitted:
        with closing(self.config.open_graph()) as store:
            pulled = list(pull(store, self.slots, self.settings, self.lexicon, self.matching))
            slots = [slot for slot in pulled if len(slot.matrices.vocabulary)]
            found = _find(slots, self.settings)
            steady = stabilities(slots, found.topics, self.settings, lambda other: _find(slots, other).topics)
            nothing = {table: table.empty() for table in TABLES if table.by_run and table.by_slot}
            rows = {slot: nothing | dict(found.by_slot.get(slot, {})) for slot in self.slots}
            fitted = {slot.slot: (slot, topics) for slot, topics in zip(slots, found.topics, strict=True)}
            for bundle in bundles({slot.slot: slot.tweets.height for slot in slots}):
                data, topics = zip(*(fitted[slot] for slot in bundle), strict=True)
                stability = np.concatenate([steady[slot] for slot in bundle]) if steady else None
                for slot, tables in describe(self.run, data, topics, stability).items():
                    rows[slot] |= tables
            for own in slots if self.settings.thesaurus else ():
                rows[own.slot][MENTIONS] = _mentions(own.tweets)
            store.write([Part(tables, slot, draft_of(self.run)) for slot, tables in rows.items()])
        return Fitted(
            {slot: tables[TOPIC].height for slot, tables in rows.items()},
            found.tables,
            found.details,
            sum(slot.tweets.height for slot in pulled),
            sum(tables[MENTIONS]["tweet"].n_unique() for tables in rows.values() if tables[MENTIONS].height),
        )


def _find(slots: Sequence[SlotData], settings: RunSettings) -> CorpusTopics:
    method = METHODS[settings.method]
    if method.scope == "corpus" and slots:
        return method.load().find_all(slots, settings)
    return CorpusTopics([method.load().find(slot, settings) for slot in slots])


def _mentions(tweets: pl.DataFrame) -> pl.DataFrame:
    pairs = tweets.select(tweet="id", concept=pl.col("concepts").list.unique()).explode("concept")
    return MENTIONS.conform(pairs.drop_nulls())
