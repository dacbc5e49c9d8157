"""How a topic or a lineage is named from its words."""

from collections.abc import Iterable

LABEL_WORDS = 4
_SHORTEST_STEM = 4


def label(words: Iterable[str]) -> str:
    """Join the first few words, passing over any that another already spells out."""
    chosen: list[str] = []
    for word in words:
        for other in chosen:
            if (word in other or other in word) and min(len(word), len(other)) >= _SHORTEST_STEM:
                break
        else:
            chosen.append(word)
            if len(chosen) == LABEL_WORDS:
                break
    return " · ".join(chosen)
