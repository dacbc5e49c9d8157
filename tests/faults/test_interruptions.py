"""A fault at each single write, which a kill at a random moment would seldom hit."""

import itertools
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.faults import killing
from tests.faults.crashing import Crash, crash_after
from tests.samples import assert_same, exports
from topictide import Workspace
from topictide.demo import archive

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    with killing.starting_point(tmp_path_factory.mktemp("base")) as workspace:
        yield workspace


@pytest.mark.parametrize("job", [killing.ingest, killing.analyze, killing.rebuild, killing.erase])
def test_a_crash_after_any_write_loses_nothing(base, workspace_copy, job):
    with workspace_copy(base) as unbroken:
        job(unbroken, None)
        expected = exports(unbroken)
    for writes in itertools.count(1):
        with workspace_copy(base) as workspace:
            try:
                with pytest.MonkeyPatch.context() as patch:
                    crash_after(patch, writes)
                    job(workspace, None)
            except Crash:
                job(workspace, None)
                assert_same(workspace, expected)
            else:
                break
    assert writes > 5


@posix
@pytest.mark.parametrize("limit", [1_000, 150_000, 600_000])
def test_a_full_disk_gives_a_message_and_loses_nothing(cli, base, workspace_copy, tmp_path, limit):
    import resource

    killing.tweets().write_csv(path := tmp_path / "more.csv")
    workspace, unbroken = workspace_copy(base), workspace_copy(base)
    unbroken.ingest(path)
    full = cli(
        "ingest",
        path,
        "-w",
        workspace.folder,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert "space" in full.stderr
    workspace.ingest(path)
    assert_same(workspace, unbroken)


@posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_command_leaves_no_worker_and_no_lock(tmp_path, stop):
    archive(path := tmp_path / "archive.jsonl", 45_000, 3, 0)
    command = [sys.executable, "-m", "cli", "ingest", path, "-w", tmp_path / "workspace", "--jobs", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as program:
        assert any("Chose slots" in line for line in program.stderr)
        with Workspace(tmp_path / "workspace") as watched:
            while not watched.unfinished or len(psutil.Process(program.pid).children()) < 3:
                assert program.poll() is None
                time.sleep(0.01)
        program.send_signal(getattr(signal, stop))
        # The pipe ends only when every worker has ended too.
        message = program.stderr.read()
    if stop == "SIGINT":
        assert program.returncode == 130 and "run the command again" in message and "Traceback" not in message
    with Workspace(tmp_path / "workspace") as workspace, workspace.writing():
        assert sum(workspace.slot_sizes().values()) == 45_000
