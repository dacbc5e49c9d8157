"""The settings of the walk method."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class WalkSettings:
    topics: int | None = None
    """The most topics a slot may have. By default the data decide."""
    alpha: float | None = None
    """The weight of the random walk: the larger, the fewer topics. By default the data decide."""
    copies: bool = False
    """Whether retweets, near copies and loud authors count in full."""
    start: Literal["texts", "random"] = "texts"
    """Whether the walk starts from groups of similar texts or, as in the paper, at random."""
    iterations: int | None = None
    """The most EM steps. By default it stops when the communities settle."""


PAPER = WalkSettings(topics=100, alpha=0.001, copies=True, start="random", iterations=600)
