"""A Dask cluster on this machine, which can reach an embedded workspace."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial

import pytest
from distributed import Client

from tests.samples import assert_same
from topictide import TopictideError
from topictide.core import bundles
from topictide.core.workers import Workers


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
            yield json.loads(contact.read_text())["address"], client, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_local_result(fresh, told, tmp_path, monkeypatch):
    monkeypatch.setattr(bundles, "BUNDLE_TWEETS", 400)
    local, remote = fresh(), fresh()
    told.write_csv(path := tmp_path / "tweets.csv")
    local.ingest(path, slot="1h", jobs=1)
    local.analyze(jobs=1)
    with cluster(tmp_path, 2) as (address, client, (_, *workers)):
        remote.ingest(path, slot="1h", scheduler=address)

        def kill_a_busy_worker():
            while not all(client.processing().values()):
                time.sleep(0.005)
            workers[0].kill()

        threading.Thread(target=kill_a_busy_worker, daemon=True).start()
        remote.analyze(scheduler=address)
        assert workers[0].wait(5) != 0
    assert_same(remote, local)


def test_the_faults_of_a_cluster_are_named(fresh, told, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    monkeypatch.setattr("topictide.core.cluster.WATCH_SECONDS", 0.05)
    (record := tmp_path / "site" / "simplemma-0.1.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Name: simplemma\nVersion: 0.1\n")
    with cluster(tmp_path, 1) as (address, client, (scheduler, _)):
        client.run(lambda: sys.path.insert(0, str(record.parent)))
        with pytest.raises(TopictideError, match=r"worker at .* has simplemma 0\.1, and this machine"):
            fresh().ingest(told, scheduler=address)
        with pytest.raises(TopictideError, match="lack of memory"):
            list(Workers(scheduler=address).map([partial(os._exit, 1)]))
        with pytest.raises(TopictideError, match="no workers"):
            fresh().ingest(told, scheduler=address)
        client.close()
        caplog.clear()

        def end_the_wait():
            while "lost all its workers" not in caplog.text:
                time.sleep(0.01)
            scheduler.terminate()

        threading.Thread(target=end_the_wait, daemon=True).start()
        with pytest.raises(TopictideError, match="Lost the Dask scheduler"):
            list(Workers(scheduler=address).map([int]))
