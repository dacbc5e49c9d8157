"""The default method: communities of the author–word graph."""

from dataclasses import replace

from analytics.hierarchy import at_level
from analytics.rivals.splitting import split_camps
from analytics.topics import Topics
from analytics.walk import find_topics
from analytics.walk.settings import PAPER, WalkSettings
from topictide.core.settings import RunSettings
from topictide.topics.selection import SlotData


def walk_settings(settings: RunSettings) -> WalkSettings:
    base = PAPER if settings.preset else WalkSettings()
    return replace(
        base,
        topics=settings.topics or base.topics,
        alpha=base.alpha if settings.alpha is None else settings.alpha,
        copies=settings.copies or base.copies,
    )


def find(slot: SlotData, settings: RunSettings) -> Topics:
    tweets = slot.matrices.tweets
    topics = find_topics(tweets, walk_settings(settings), settings.seed)
    if not settings.preset:
        topics = split_camps(tweets, topics, settings.topics)
    return at_level(tweets, topics, settings.level, settings.seed)
