"""Latent Dirichlet allocation, as a baseline."""

from analytics.lda import LdaSettings, find_topics
from analytics.topics import Topics
from topictide.core.settings import RunSettings
from topictide.topics.selection import SlotData


def find(slot: SlotData, settings: RunSettings) -> Topics:
    chosen = LdaSettings(topics=settings.topics) if settings.topics else LdaSettings()
    return find_topics(slot.matrices.tweets, chosen, settings.seed)
