"""Sending tasks to a Dask cluster, whose workers may share nothing with this machine but a network."""

import os
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import closing, contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from topictide.core.config import Config
from topictide.core.errors import StoreError, TopictideError
from topictide.core.extras import require
from topictide.core.progress import log

LIBRARIES = ("topictide", "polars", "numpy", "numba", "simplemma", "unidic-lite", "rjieba", "icu4py")
"""A worker with another version of one of these could find other words or topics."""
WATCH_SECONDS = 5


def check_cluster(address: str, config: Config) -> None:
    """Refuse a cluster that could not give the local result, before anything is written."""
    with _connected(address) as client:
        _check_versions(client)
        if config.graph:
            _check_servers(client, config)
        else:
            _check_disk(client, config.folder)


@contextmanager
def cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """Yield an executor, and how many tasks it runs at once."""
    killed = require("distributed", extra="dask").KilledWorker
    # A task carries its part of the user's file, which the workers cannot read for themselves.
    warnings.filterwarnings("ignore", "Sending large graph", module="distributed")
    with _connected(address) as client:
        threading.Thread(target=_watch, args=(client, ended := threading.Event()), daemon=True).start()
        try:
            yield client.get_executor(pure=False), sum(client.nthreads().values()) or 1
        except killed as error:
            raise TopictideError(
                "One task has ended several Dask workers in turn, most likely for lack of memory.\n"
                "Nothing is lost. Give the workers more memory, and run the command again."
            ) from error
        except CancelledError as error:
            raise TopictideError(
                f"Lost the Dask scheduler at {address}.\nNothing is lost. Start it, and run the command again."
            ) from error
        finally:
            ended.set()


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    distributed = require("distributed", extra="dask")
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TopictideError(
            f"No Dask scheduler answers at {address}.\nStart one, or check the address."
        ) from error
    with client:
        yield client


def _watch(client: Any, ended: threading.Event) -> None:
    """Dask waits in silence for workers that have gone to be replaced."""
    with suppress(OSError, RuntimeError):  # a lost scheduler is reported through the tasks
        while not ended.wait(WATCH_SECONDS):
            if not client.nthreads():
                log.warning("The Dask scheduler has lost all its workers. Waiting for a new one.")
                return


def _ask(client: Any, question: Callable[..., Any], *arguments: object) -> dict[str, Any]:
    """Return each worker's answer by its address. One that has just died gives none."""
    return client.run(question, *arguments, on_error="ignore")


def _check_versions(client: Any) -> None:
    # An inner function is sent as code, so it runs where topictide is not installed.
    def versions() -> dict[str, str | None]:
        found = {name: next(iter(metadata.distributions(name=name)), None) for name in LIBRARIES}
        return {name: own.version if own else None for name, own in found.items()}

    if not (workers := _ask(client, versions)):
        raise TopictideError(
            f"The Dask scheduler at {client.scheduler.address} has no workers.\nStart one with `dask worker`."
        )
    ours, places = versions(), {f"worker at {address}": own for address, own in workers.items()}
    # The scheduler unpacks the tasks too.
    for place, theirs in (places | {"scheduler": client.run_on_scheduler(versions)}).items():
        for name in LIBRARIES:
            if theirs[name] != ours[name]:
                has = f"{name} {theirs[name]}" if theirs[name] else f"no {name}"
                raise TopictideError(
                    f"The Dask {place} has {has}, and this machine has {name} {ours[name]}.\n"
                    "Install the same versions on the scheduler and every worker."
                )


def _check_servers(client: Any, config: Config) -> None:
    config.open_graph().close()  # so that a fault of the server is not put down to a worker
    for worker, fault in _ask(client, _graph_fault, config).items():
        if fault:
            raise TopictideError(
                f"On the Dask worker at {worker}: {fault}\n"
                "Each worker opens the URL in topictide.toml, with the password in its own environment."
            )


def _graph_fault(config: Config) -> str | None:
    try:
        with closing(config.open_graph()):
            return None
    except StoreError as error:
        return str(error)


def _check_disk(client: Any, folder: Path) -> None:
    """A worker that has a copy of the folder at the same path would write to its copy, and lose the work."""
    with tempfile.TemporaryDirectory(prefix=".topictide-probe-", dir=folder) as probe:
        seen = _ask(client, os.path.exists, probe)
    if blind := [worker for worker, sees in seen.items() if not sees]:
        raise TopictideError(
            f"{folder} is out of reach of the Dask worker at {blind[0]}.\n"
            "Workers on other machines need a workspace on servers: see `topictide copy`."
        )
