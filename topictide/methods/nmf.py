"""Non-negative matrix factorisation of each slot."""

from dataclasses import replace

from analytics.nmf import PAPER, NmfSettings, find_topics
from analytics.topics import Topics
from topictide.analysis.selection import SlotData
from topictide.analysis.settings import RunSettings


def find(slot: SlotData, settings: RunSettings) -> Topics:
    chosen = replace(PAPER if settings.preset else NmfSettings(), topics=settings.topics)
    return find_topics(slot.matrices.tweets, chosen, settings.seed)
