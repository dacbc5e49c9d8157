"""Child processes that start with the libraries loaded, which saves each about a second.

None of the project is loaded beforehand, so its modules are imported in the order that a user's command has.
"""

import atexit
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

CAN_FORK = sys.platform == "linux"
PROCESSES = multiprocessing.get_context("forkserver" if CAN_FORK else "spawn")
PROCESSES.set_forkserver_preload(["tests.libraries"])


def run_module(module, arguments, *, cwd=None, env=None):
    """Do as `subprocess.run` does for `python -m module`, capturing the output as text."""
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdout", "stderr")]
        given = module, arguments, cwd or Path.cwd(), dict(env or os.environ), streams
        child = PROCESSES.Process(target=_main, args=given)
        child.start()
        child.join()
        said = (path.read_text("utf-8") for path in streams)
        return subprocess.CompletedProcess(arguments, child.exitcode, *said)


def _main(module, arguments, cwd, env, streams):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, path in enumerate(streams, start=1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    sys.argv[1:] = arguments
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    finally:
        atexit._run_exitfuncs()  # which multiprocessing leaves out
