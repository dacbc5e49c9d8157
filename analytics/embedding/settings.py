"""The settings of the embedding method: ours, and its source paper's."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EmbeddingSettings:
    topics: int | None = None
    dimensions: int = 64
    plain: bool = False
    """Train FastText with gensim's defaults, and add up its vectors as they are."""
    lda: bool = False
    """Sweep every count with LDA, in place of some counts with k-means."""
    repeats: int = 4
    most_topics: int = 200


PAPER = EmbeddingSettings(dimensions=30, plain=True, lda=True, repeats=64, most_topics=59)
