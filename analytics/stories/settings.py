"""The constants of the story model. docs/methods/stories.md says how they were chosen."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StorySettings:
    count: int | None = None
    """How many stories to make. By default `similarity` decides."""
    similarity: float = 0.45
    """The least similarity at which two groups of texts are joined."""
    apart: float = 0.7
    """What the cosine of two groups counts for when they do not overlap in time."""
    evidence: float = 11.0
    """The log odds that a text gains from holding as much of a story's key words as its average text."""
    topical: float = 3.0
    """The divergence of a word's context, in nats, at which the word counts half."""
    words: int = 50
    """The most words that describe a group."""
