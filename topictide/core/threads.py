"""Running independent steps side by side in this process. Polars, SQLite and the kernels release the GIL."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

MOST_THREADS = 4


class InTurn(Executor):
    """Does each step at once, in the thread that asks."""

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        done: Future[T] = Future()
        done.set_result(fn(*args, **kwargs))
        return done


@contextmanager
def threads(jobs: int | None) -> Iterator[Executor]:
    """Steps start in the order given, so one may wait for an earlier one. None outlasts the block."""
    size = min(jobs or os.cpu_count() or 1, MOST_THREADS)
    pool = ThreadPoolExecutor(size) if size > 1 else InTurn()
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
