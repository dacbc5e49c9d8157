"""A bounded cache that is as quick as a dict."""

from collections.abc import Callable
from typing import TypeVar

V = TypeVar("V")
_LONGEST_KEY = 400


class Memo(dict[str, V]):
    """Computes a missing value, and starts afresh when full.

    A hit costs half as much as with `functools.lru_cache`, and hits are most of the work of tokenising.
    """

    def __init__(self, compute: Callable[[str], V], limit: int) -> None:
        self.compute = compute
        self.limit = limit

    def __missing__(self, key: str) -> V:
        if len(key) > _LONGEST_KEY:
            return self.compute(key)
        if len(self) >= self.limit:
            self.clear()
        value = self[key] = self.compute(key)
        return value
