"""The user, Neo4j, Postgres, Dask's scheduler and three workers, each on a host of its own."""

import shutil
import signal
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, Popen

import pytest

from tests.cluster.hosts import Host, NoNamespacesError, network
from tests.samples import assert_same
from tests.servers import NOT_INSTALLED, SCRIPT, exported, unavailable
from topictide import Workspace
from topictide.core import bundles

WORKERS = ("worker1", "worker2", "worker3")
BUNDLE_TWEETS = 400
PROGRAM = f"""
from topictide.core import bundles
bundles.BUNDLE_TWEETS = {BUNDLE_TWEETS}
from cli.main import main
main()
"""


@dataclass
class Site:
    user: Host
    scheduler: str
    workers: dict[Host, Popen]
    servers: dict[str, str]
    """The variables that name the servers and their passwords."""

    def topictide(self, *arguments, status=0):
        return self.user.run(sys.executable, "-c", PROGRAM, *arguments, status=status, env=self.servers)[1]

    def ask_dask(self, call):
        code = f"import distributed, os; distributed.Client({self.scheduler!r}, timeout=300).{call}"
        self.user.run(sys.executable, "-c", code)


def serve(host, stack):
    """Start the server that a host is named after, and return the variables that name it."""
    script = (sys.executable, SCRIPT, "--name", host.namespace)
    starting = host.start(
        *script, "up", host.name, "--brief", "--host", host.address, stdout=PIPE, stderr=PIPE
    )
    exports, messages = starting.communicate()
    if starting.returncode == NOT_INSTALLED:
        unavailable(messages.strip())
    assert starting.returncode == 0, messages
    stack.callback(host.run, *script, "down")
    return exported(exports)


@pytest.fixture(scope="module")
def site():
    with ExitStack() as stack:
        try:
            hosts = stack.enter_context(network("user", "graph", "catalog", "scheduler", *WORKERS))
        except NoNamespacesError as error:
            pytest.skip(f"needs network namespaces, which root can make on Linux: {error}")
        servers = {}
        for role in ("catalog", "graph"):
            servers |= serve(hosts[role], stack)

        def dask(host, *command, env=()):
            quiet = ("--host", host.address, "--no-dashboard")
            program = host.start(sys.executable, "-m", "dask", *command, *quiet, env=env)
            stack.callback(program.wait)
            stack.callback(program.kill)
            return program

        dask(hosts["scheduler"], "scheduler", "--port", "8786")
        address = f"tcp://{hosts['scheduler'].address}:8786"
        command = (
            "worker",
            address,
            "--nthreads",
            "1",
            "--no-nanny",
            "--preload",
            Path(__file__).with_name("dying.py"),
        )
        password = {"TOPICTIDE_GRAPH_PASSWORD": servers["TOPICTIDE_GRAPH_PASSWORD"]}
        workers = {hosts[name]: dask(hosts[name], *command, env=password) for name in WORKERS}
        site = Site(hosts["user"], address, workers, servers)
        site.topictide("init", "-w", "served")
        site.ask_dask(f"wait_for_workers({len(WORKERS)}, 300)")
        yield site


def test_an_embedded_workspace_is_refused_though_workers_have_a_copy_at_its_path(site, told):
    told.write_csv(site.user.disk / "tweets.csv")
    Workspace(site.user.disk / "embedded").init().close()
    for host in site.workers:
        shutil.copytree(site.user.disk / "embedded", host.disk / "embedded")
    said = site.topictide("ingest", "tweets.csv", "-w", "embedded", "--scheduler", site.scheduler, status=1)
    assert "out of reach of the Dask worker" in said and "topictide copy" in said
    with Workspace(site.user.disk / "embedded") as workspace:
        assert not workspace.unfinished and not workspace.slot_sizes()


def test_a_worker_without_the_password_is_named(site, told):
    told.write_csv(site.user.disk / "tweets.csv")
    rename = "run(lambda: os.environ.update({}=os.environ.pop('{}')))"
    site.ask_dask(rename.format("HIDDEN", "TOPICTIDE_GRAPH_PASSWORD"))
    try:
        said = site.topictide("ingest", "tweets.csv", "-w", "served", "--scheduler", site.scheduler, status=1)
    finally:
        site.ask_dask(rename.format("TOPICTIDE_GRAPH_PASSWORD", "HIDDEN"))
    assert "On the Dask worker at tcp://10.0.0." in said and "Set TOPICTIDE_GRAPH_PASSWORD" in said


def test_a_cluster_that_loses_workers_gives_the_local_result(site, fresh, told, skos, monkeypatch):
    """The files, the word lists and the thesaurus are on the user's host alone."""
    monkeypatch.setattr(bundles, "BUNDLE_TWEETS", BUNDLE_TWEETS)
    disk, local = site.user.disk, fresh().init()
    told[::2].write_csv(disk / "even.csv")
    told[1::2].write_parquet(disk / "odd.parquet")
    shutil.copy(skos, disk / "thesaurus.ttl")
    for folder in (local.folder, disk / "served"):
        (folder / "synonyms.txt").write_text("conflagration, fire\n")
    files, on_cluster = ("even.csv", "odd.parquet"), ("-w", "served", "--scheduler", site.scheduler)

    local.run(*(disk / name for name in files), slot="1h", thesaurus=skos, jobs=1)
    site.topictide("run", *files, "--slot", "1h", "--thesaurus", "thesaurus.ttl", *on_cluster)

    ends = [worker.poll() for worker in site.workers.values()]
    assert ends.count(-signal.SIGKILL) == 2 and ends.count(None) == 1
    assert "conflagration" in local.table("tweets")["words"].explode()
    site.topictide("copy", "back", "-w", "served")
    with Workspace(disk / "back") as remote:
        assert_same(remote, local)
        assert remote.check(jobs=1).is_empty()
