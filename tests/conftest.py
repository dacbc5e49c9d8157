import tests.economy  # noqa: F401

# isort: split
import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.processes import CAN_FORK, run_module
from topictide import Workspace

FIXTURES = ("change", "desk", "explorer", "news", "rivals", "runs", "spread", "workspaces")
pytest_plugins = [
    "tests.browser",
    "tests.servers",
    "tests.scheduling",
    *(f"tests.fixtures.{name}" for name in FIXTURES),
]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session")
def data():
    """The folder of real posts, which cannot be part of the project."""
    if not (folder := os.environ.get("TOPICTIDE_DATA")):
        pytest.skip("TOPICTIDE_DATA does not name the folder of real data")
    return Path(folder)


@pytest.fixture(scope="session")
def demo_en(built_once):
    """The analysed demo, shared by all tests, which must not change it."""
    return built_once("demo-en", lambda workspace: workspace.demo(lang="en", jobs=1))


@pytest.fixture(scope="session")
def demo_ja(built_once):
    return built_once("demo-ja", lambda workspace: workspace.demo(lang="ja", jobs=1))


@pytest.fixture
def workspace_copy(tmp_path_factory):
    """Copies an embedded workspace for a test to change."""

    def copy(workspace):
        return Workspace(shutil.copytree(workspace.folder, tmp_path_factory.mktemp("copy") / "workspace"))

    return copy


@pytest.fixture(scope="session")
def cli():
    """Runs the program as a user would, and checks its exit status and that it shows no traceback.

    It has a process of its own. With `fresh`, or `through` another program, that is a new interpreter too.
    """

    def run(*arguments, status=0, through=(), fresh=not CAN_FORK, **options):
        arguments = list(map(str, arguments))
        if fresh or through or options.keys() - {"cwd", "env"}:
            command = [*through, sys.executable, "-m", "cli", *arguments]
            done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        else:
            done = run_module("cli", arguments, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run
