"""The settings of the walk method."""

from dataclasses import dataclass, field
from typing import Literal

from analytics.groups.settings import GroupSettings


@dataclass(frozen=True)
class WalkSettings:
    topics: int | None = None
    """The most topics a slot may have. By default the data decide."""
    alpha: float | None = None
    """The weight of the random walk: the larger, the fewer topics. By default the data decide."""
    copies: bool = False
    """Whether retweets, near copies and prolific authors count in full."""
    start: Literal["texts", "random"] = "texts"
    """Whether the EM starts from groups of similar texts or, as in the paper, at random."""
    iterations: int = 200
    """The most EM steps with a given α or a random start. It stops sooner when it has converged."""
    steps: int = 5
    """Otherwise the EM makes this many steps, times the share of texts whose author also wrote another.

    Where no author returns it only blurs the groups, and with more steps topics follow authors, not subjects.
    """
    alpha_texts: float = 10
    """By default α is this many texts' share of the slot, so the walk outweighs only smaller communities."""
    most_texts: int = 30_000
    """A larger slot is fitted on a sample. A story of one text in 2,000 still has 15 in it."""
    groups: GroupSettings = field(default_factory=GroupSettings)


PAPER = WalkSettings(topics=100, alpha=0.001, copies=True, start="random", iterations=600)
