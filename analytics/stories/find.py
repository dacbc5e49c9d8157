"""From topics to stories: join the groups, decide again which texts are about each, and repeat."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analytics.stories.contexts import divergence
from analytics.stories.joining import join
from analytics.stories.membership import Members, assign
from analytics.stories.periods import lift
from analytics.stories.settings import StorySettings
from analytics.stories.texts import Texts, renumbered

ROUNDS = 2
LEAST_DIVERGENCE = 0.1
MOST_LIFT = 10
FEWEST_TWEETS = 10
"""The fewest tweets of a story. A corpus of under a thousand tweets has a lower bar, of at least 2."""


@dataclass(frozen=True)
class Stories:
    members: Members
    topicality: NDArray[np.float64]
    """From 0 to 1: how much each word says about the subject of its texts."""


def find_stories(texts: Texts, topic: NDArray[np.int64], settings: StorySettings) -> Stories:
    """Give each text its story, starting from its topic, or from −1 if it has none."""
    context = divergence(texts) + LEAST_DIVERGENCE
    topicality = context / (context + settings.topical)
    lifts = np.minimum(lift(texts, topicality), MOST_LIFT)
    members = Members(topic, np.zeros(len(topic)))
    for _ in range(ROUNDS):
        group = renumbered(np.where(texts.weight > 0, members.story, -1))
        if group.max(initial=-1) < 0:
            return Stories(Members(group, members.fit), topicality)
        group = _kept(texts, join(texts, group, topicality, lifts, settings), 0, settings.count)
        members = assign(texts, group, topicality, settings)
        story = _kept(texts, members.story, np.clip(texts.tweets.sum() / 100, 2, FEWEST_TWEETS))
        members = Members(story, members.fit * (story >= 0))
    return Stories(members, topicality)


def _kept(
    texts: Texts, group: NDArray[np.int64], fewest: float, count: int | None = None
) -> NDArray[np.int64]:
    """Keep the groups of at least `fewest` tweets, or the `count` that have the most distinct texts."""
    kept = np.bincount(group + 1, texts.tweets)[1:] >= fewest
    if count:
        kept[np.argsort(-np.bincount(group + 1, texts.weight)[1:], kind="stable")[count:]] = False
    return renumbered(np.where(np.append(kept, False)[group], group, -1))
