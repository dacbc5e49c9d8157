"""Non-negative matrix factorisation of each slot."""

from dataclasses import replace

from analytics.nmf import PAPER, NmfSettings, find_topics
from analytics.topics import Topics
from topictide.core.settings import RunSettings
from topictide.topics.selection import SlotData


def find(slot: SlotData, settings: RunSettings) -> Topics:
    chosen = replace(PAPER if settings.preset else NmfSettings(), topics=settings.topics)
    return find_topics(slot.matrices.tweets, chosen, settings.seed)
