"""How every kernel is compiled: once, into numba's cache, with a word to the user meanwhile.

The cache lies beside the source or, where that folder is read-only, in the user's cache folder.
"""

import functools
import logging
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit`, with the cache on, and letting other threads run."""
    compile = numba.njit(cache=True, nogil=True, **options)
    return compile(function) if function else compile


@functools.cache
def _announce() -> None:
    logging.getLogger("topictide").info("Compiling the numerical code. This happens once after installing.")


class _Announcer(event.Listener):
    def on_start(self, started: event.Event) -> None:
        # umap-learn compiles one small function in every process, which is not "once".
        function = started.data["dispatcher"]
        ours = function.py_func.__module__.startswith(("analytics.", "umap.", "pynndescent."))
        if ours and function.stats.cache_path:
            _announce()

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
