"""Finding the topics of some slots, and writing them to a run's draft."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import polars as pl

from analytics.topics import Topics
from graphstore.schema import TABLES
from graphstore.schema.tables import Table
from graphstore.schema.topics import TOPIC
from graphstore.store import Part
from topictide.analysis.describing import describe
from topictide.analysis.selection import pull
from topictide.analysis.settings import RunSettings
from topictide.config import Config
from topictide.methods import METHODS
from topictide.runs import draft_of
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


@dataclass(frozen=True)
class Fitted:
    topics: Mapping[datetime, int]
    """How many topics each slot has."""
    tables: Mapping[Table, pl.DataFrame]
    details: Mapping[str, Any]


@dataclass(frozen=True)
class FitSlots:
    config: Config
    run: str
    settings: RunSettings
    lexicon: Lexicon
    slots: Sequence[datetime]

    def __call__(self) -> Fitted:
        method = METHODS[self.settings.method]
        with closing(self.config.open_graph()) as store:
            slots = [
                slot
                for slot in pull(store, self.slots, self.settings, self.lexicon)
                if len(slot.matrices.vocabulary)
            ]
            if method.scope == "corpus" and slots:
                found = method.load().find_all(slots, self.settings)
            else:
                found = CorpusTopics([method.load().find(slot, self.settings) for slot in slots])
            nothing = {table: table.empty() for table in TABLES if table.by_run and table.by_slot}
            rows = dict.fromkeys(self.slots, nothing)
            for slot, topics in zip(slots, found.topics, strict=True):
                rows[slot.slot] = nothing | describe(self.run, slot, topics)
            store.write([Part(tables, slot, draft_of(self.run)) for slot, tables in rows.items()])
        return Fitted(
            {slot: tables[TOPIC].height for slot, tables in rows.items()}, found.tables, found.details
        )
