"""Latent Dirichlet allocation, as a baseline."""

from analytics.lda import LdaSettings, find_topics
from analytics.topics import Topics
from topictide.analysis.selection import SlotData
from topictide.analysis.settings import RunSettings


def find(slot: SlotData, settings: RunSettings) -> Topics:
    chosen = LdaSettings(topics=settings.topics) if settings.topics else LdaSettings()
    return find_topics(slot.matrices.tweets, chosen, settings.seed)
