"""Doing the same to every bundle of slots, on several cores."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from topictide.core.workers import Workers

B = TypeVar("B")
T = TypeVar("T")


def each_bundle(work: Callable[[B], T], bundles: Iterable[B]) -> Iterator[T]:
    """Yield the results in order, with only a few held at once. Polars gives one column of text to one core."""
    return Workers().map_in_threads(partial(work, bundle) for bundle in bundles)
