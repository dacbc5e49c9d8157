import json
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest
from distributed import Client

from tests.samples import assert_same
from topictide import TopictideError
from topictide.core import bundles


@contextmanager
def cluster(folder, workers):
    """Start a scheduler and workers on loopback, as processes of their own."""
    dask, contact = [sys.executable, "-m", "dask"], folder / "scheduler.json"
    shared = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        contact,
    ]
    commands = [["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * workers]
    processes = [
        subprocess.Popen([*dask, *command, *shared], cwd=folder, stderr=subprocess.DEVNULL)
        for command in commands
    ]
    try:
        with Client(scheduler_file=contact, set_as_default=False) as client:
            if workers:
                client.wait_for_workers(workers, timeout=120)
            yield json.loads(contact.read_text())["address"], client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.parametrize("store", ["embedded", "servers"])
def test_a_cluster_that_loses_a_worker_gives_the_local_result(
    request, fresh, told, tmp_path, monkeypatch, store
):
    monkeypatch.setattr(bundles, "BUNDLE_TWEETS", 400)
    local, remote = fresh(), fresh()
    if store == "servers":
        servers = request.getfixturevalue("servers")
        remote.init(graph=servers.graph, catalog=servers.catalog)
    told.write_csv(path := tmp_path / "tweets.csv")
    local.ingest(path, slot="1h", jobs=1)
    local.analyze(jobs=1)
    with cluster(tmp_path, 2) as (address, client, workers):
        remote.ingest(path, slot="1h", scheduler=address)

        def kill_a_busy_worker():
            while not all(client.processing().values()):
                time.sleep(0.005)
            workers[0].kill()

        threading.Thread(target=kill_a_busy_worker, daemon=True).start()
        remote.analyze(scheduler=address)
        assert workers[0].wait(5) != 0
    assert_same(remote, local)


def test_a_cluster_without_workers_is_reported(fresh, told, tmp_path):
    with cluster(tmp_path, 0) as (address, _, _), pytest.raises(TopictideError, match="no workers"):
        fresh().ingest(told, scheduler=address)
