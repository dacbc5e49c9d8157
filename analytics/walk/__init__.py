"""Topics as soft communities of a slot's graph of authors and words."""

from analytics.walk.find import find_topics

__all__ = ["find_topics"]
