"""Kill a job at a random moment, run it again, and compare the result with an unbroken job's."""

import os
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

import polars as pl

from tests.processes import PROCESSES
from tests.samples import assert_same, exports
from topictide import TopictideError, Workspace
from topictide.core import bundles
from topictide.demo import story

TWEETS = 900


@cache
def tweets():
    return story("en", 2, TWEETS).tweets


def ingest(workspace, target):
    workspace.ingest(tweets(), jobs=1)
    workspace.analyze(jobs=1)


def analyze(workspace, target):
    workspace.analyze(seed=7, since="2021-10-12T13:00", jobs=1)


def rebuild(workspace, target):
    workspace.rebuild(slot="3h", jobs=1)


def erase(workspace, target):
    workspace.erase(authors=tweets()["author"].unique().sort().head(20), jobs=1)


def copy(workspace, target):
    workspace.copy(target.folder, graph=target.graph, catalog=target.catalog)


JOBS = (ingest, analyze, rebuild, erase, copy)


@dataclass(frozen=True)
class Place:
    folder: Path
    graph: str | None = None
    catalog: str | None = None


def _child(job, source, target, started, environment):
    os.environ.update(environment)  # The servers may have started after the process that this one forks from.
    bundles.BUNDLE_TWEETS = 400
    # With these done first, a kill lands in the job itself.
    tweets()
    for module in ("topics.fitting", "topics.methods.walk", "corpus.accounting"):
        import_module(f"topictide.{module}")
    with Workspace(source) as workspace:
        started.set()
        job(workspace, target)


@dataclass
class Trial:
    """One job on one store. A copy goes from that store to the other."""

    job: Callable
    base: Workspace
    """An embedded workspace that holds what the job starts from."""
    scratch: Path
    servers: object
    on_servers: bool

    def __post_init__(self):
        source, target = self._lay_out()
        self.seconds = self._run(source, target, None)
        with Workspace(target.folder if self.job is copy else source) as result:
            self.expected = exports(result)

    def kill_at(self, share):
        """Return whether the job was still running when it was killed."""
        source, target = self._lay_out()
        killed = self._run(source, target, share * self.seconds) is None
        with Workspace(source) as workspace:
            self._read_meanwhile(workspace)
            self.job(workspace, target)
        with Workspace(target.folder if self.job is copy else source) as result:
            assert_same(result, self.expected)
            assert result.check(jobs=1).is_empty()
        return killed

    def _read_meanwhile(self, workspace):
        workspace.status()
        try:
            topics = workspace.topics()
        except TopictideError as error:
            assert self.job is rebuild and "topictide rebuild" in str(error)
            return
        assert topics["lineage"].null_count() == 0
        assert topics["tweets"].sum() == workspace.lineages()["tweets"].sum()

    def _lay_out(self):
        shutil.rmtree(self.scratch, ignore_errors=True)
        source, urls = self.scratch / "source", {}
        if self.on_servers or self.job is copy:
            self.servers.empty()
            urls = {"graph": self.servers.graph, "catalog": self.servers.catalog}
        self.base.copy(source, **(urls if self.on_servers else {}))
        return source, Place(self.scratch / "target", **({} if self.on_servers else urls))

    def _run(self, source, target, patience):
        started = PROCESSES.Event()
        child = PROCESSES.Process(target=_child, args=(self.job, source, target, started, dict(os.environ)))
        child.start()
        assert started.wait(120)
        start = time.monotonic()
        child.join(patience)
        if child.is_alive():
            child.kill()
            child.join()
            return None
        assert child.exitcode == 0
        return time.monotonic() - start


def starting_point(folder):
    workspace = Workspace(folder)
    workspace.ingest(tweets().filter(pl.int_range(pl.len()) % 3 > 0), slot="2h", jobs=1)
    workspace.analyze(jobs=1)
    return workspace
