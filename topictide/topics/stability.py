"""`--stability`: how often each topic comes back under other seeds, whatever the method."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from analytics.stability import comes_back
from analytics.topics import Topics
from topictide.core.settings import RunSettings
from topictide.topics.selection import SlotData


def stabilities(
    slots: Sequence[SlotData],
    found: Sequence[Topics],
    settings: RunSettings,
    find: Callable[[RunSettings], Sequence[Topics]],
) -> dict[datetime, NDArray[np.float64]] | None:
    """Return, for each slot, the share of the next seeds under which `find` gives each of its topics again."""
    if not settings.stability:
        return None
    returns = [np.zeros(topics.words.shape[0]) for topics in found]
    for step in range(1, settings.stability + 1):
        others = find(replace(settings, seed=(settings.seed + step) % 2**31))
        for count, slot, topics, other in zip(returns, slots, found, others, strict=True):
            count += comes_back(slot.matrices.tweets, topics, other)
    return {slot.slot: count / settings.stability for slot, count in zip(slots, returns, strict=True)}
