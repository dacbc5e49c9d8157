"""The default method: communities of the author–word graph."""

from dataclasses import replace

from analytics.topics import Topics
from analytics.walk import find_topics
from analytics.walk.settings import PAPER, WalkSettings
from topictide.analysis.selection import SlotData
from topictide.analysis.settings import RunSettings


def walk_settings(settings: RunSettings) -> WalkSettings:
    base = PAPER if settings.preset else WalkSettings()
    return replace(
        base,
        topics=settings.topics or base.topics,
        alpha=base.alpha if settings.alpha is None else settings.alpha,
        copies=settings.copies or base.copies,
    )


def find(slot: SlotData, settings: RunSettings) -> Topics:
    return find_topics(slot.matrices.tweets, walk_settings(settings), settings.seed)
