"""Communities of the author–word graphs of all slots at once, by multislice modularity."""

from collections.abc import Sequence
from dataclasses import fields

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics.multislice.find import MultisliceSettings, Slot, find_topics
from analytics.rivals.splitting import split_camps
from topictide.core.settings import RunSettings
from topictide.topics.fitting import CorpusTopics
from topictide.topics.matrices import SlotMatrices
from topictide.topics.selection import SlotData


def find_all(slots: Sequence[SlotData], settings: RunSettings) -> CorpusTopics:
    names = {field.name for field in fields(MultisliceSettings)}
    given = {name: value for name, value in vars(settings).items() if name in names and value is not None}
    found = find_topics(
        as_slots([slot.matrices for slot in slots]), MultisliceSettings(**given), settings.seed
    )
    topics = [
        split_camps(slot.matrices.tweets, own, settings.topics)
        for slot, own in zip(slots, found.topics, strict=True)
    ]
    return CorpusTopics(topics, details={"modularity": round(found.modularity, 6)})


def as_slots(slots: Sequence[SlotMatrices]) -> list[Slot]:
    """Number the authors and words across slots."""
    authors, words = _across([slot.authors for slot in slots]), _across([slot.vocabulary for slot in slots])
    return [Slot(slot.tweets, *numbers) for slot, *numbers in zip(slots, authors, words, strict=True)]


def _across(names: Sequence[pl.Series]) -> list[NDArray[np.int64]]:
    numbers = pl.concat(names).rank("dense").to_numpy().astype(np.int64)
    return np.split(numbers, np.cumsum([len(own) for own in names])[:-1])
