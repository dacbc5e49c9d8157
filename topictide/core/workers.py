"""Running tasks here, on this machine's cores, or on a Dask cluster, through one call."""

import atexit
import gc
import logging
import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from itertools import chain, islice
from typing import TypeVar

from topictide.core.cluster import check_cluster, cluster
from topictide.core.config import Config
from topictide.core.errors import TopictideError
from topictide.core.progress import log
from topictide.core.threads import MOST_THREADS, threads

T = TypeVar("T")

ONE_THREAD = dict.fromkeys(
    ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"
)
KEEP_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**28),
    "_RJEM_MALLOC_CONF": "dirty_decay_ms:5000",
}
"""For glibc and polars. Each task would otherwise give its memory back, and the next fault every page in again."""
IDLE_SECONDS = 20


@dataclass(frozen=True)
class Workers:
    """Who does the work: `jobs` processes (every core by default), or the workers of a Dask `scheduler`."""

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise TopictideError("--jobs must be at least 1.")

    def check(self, config: Config) -> None:
        """Refuse workers that could not work on this workspace."""
        if self.scheduler:
            check_cluster(self.scheduler, config)

    def map(self, tasks: Iterable[Callable[[], T]], *, few: int = 1) -> Iterator[T]:
        """Yield the tasks' results in order, with only a few tasks in flight.

        Up to `few` tasks run in this process, because starting workers would take longer.
        """
        tasks = iter(tasks)
        first = deque(islice(tasks, few + 1))
        here = not self.scheduler and (self.jobs == 1 or len(first) <= few)
        tasks = chain((first.popleft() for _ in range(len(first))), tasks)
        if here:
            yield from (task() for task in tasks)
            return
        with cluster(self.scheduler) if self.scheduler else _processes(self.jobs) as (executor, size):
            yield from _in_order(executor, size, tasks)

    def map_in_threads(self, tasks: Iterable[Callable[[], T]]) -> Iterator[T]:
        """Do as `map` does, for tasks that release the GIL and whose data would take long to send."""
        with threads(self.jobs) as pool:
            yield from _in_order(pool, MOST_THREADS, tasks)

    def prepare(self, *modules: str) -> None:
        """Start this machine's workers and let them import some modules, without waiting for them."""
        if not self.scheduler and self.jobs != 1:
            with _processes(self.jobs) as (executor, size):
                for _ in range(size):
                    executor.submit(_load, modules)


def _in_order(executor: Executor, size: int, tasks: Iterable[Callable[[], T]]) -> Iterator[T]:
    flying: deque[Future[T]] = deque()
    for task in tasks:
        flying.append(executor.submit(task))
        if len(flying) >= 2 * size:
            yield flying.popleft().result()
    while flying:
        yield flying.popleft().result()


def _load(modules: Iterable[str]) -> None:
    for module in modules:
        import_module(module)


@contextmanager
def _processes(jobs: int | None) -> Iterator[tuple[Executor, int]]:
    # Unlike multiprocessing, loky starts workers without running the user's script again in each.
    import loky

    # loky replaces a worker that has grown, as one does after a large slot. That is no fault.
    warnings.filterwarnings("ignore", "A worker (was restarted|stopped)", module="loky")
    size = jobs or loky.cpu_count()
    executor = loky.get_reusable_executor(
        size,
        timeout=IDLE_SECONDS,
        initializer=_serve,
        initargs=(os.getpid(), log.getEffectiveLevel()),
        env=ONE_THREAD | KEEP_MEMORY | _passwords(),
    )
    try:
        yield executor, size
    except BaseException as error:
        executor.shutdown(kill_workers=True)
        if isinstance(error, BrokenExecutor):
            raise TopictideError(
                "A worker process died, most likely for lack of memory.\n"
                "Nothing is lost. Run the command again, with fewer --jobs."
            ) from error
        raise


def _passwords() -> dict[str, str]:
    """Workers are reused only while these stay the same."""
    return {name: value for name, value in os.environ.items() if name.startswith("TOPICTIDE_")}


def _serve(parent: int, level: int) -> None:
    """Leave Ctrl-C to the parent, and end with it: its lock is gone then, and nothing may be written."""
    import psutil
    from loky import process_executor

    # By default, loky would take full caches for a leak, and start the worker again.
    process_executor._MAX_MEMORY_LEAK_SIZE = 2**30

    def watch() -> None:
        while os.getppid() == parent and psutil.pid_exists(parent):
            time.sleep(0.05)
        os._exit(1)

    gc.set_threshold(200_000)  # The tokeniser's caches are large, and hold no cycles to search for.
    atexit.register(os._exit, 0)  # Freeing them one by one would only keep the command waiting.
    log.setLevel(level)
    log.addHandler(logging.StreamHandler())
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
