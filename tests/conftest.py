import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from topictide import Workspace

FIXTURES = ("change", "desk", "explorer", "news", "rivals", "runs", "spread", "workspaces")
pytest_plugins = ["tests.browser", "tests.servers", *(f"tests.fixtures.{name}" for name in FIXTURES)]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real posts, which cannot be part of the project."""
    if not (folder := os.environ.get("TOPICTIDE_DATA")):
        pytest.skip("TOPICTIDE_DATA does not name the folder of real data")
    return Path(folder)


def _demo(tmp_path_factory, lang):
    with Workspace(tmp_path_factory.mktemp(f"demo-{lang}")) as workspace:
        workspace.demo(lang=lang, jobs=1)
        yield workspace


@pytest.fixture(scope="session")
def demo_en(tmp_path_factory):
    """The analysed demo, shared by all tests, which must not change it."""
    yield from _demo(tmp_path_factory, "en")


@pytest.fixture(scope="session")
def demo_ja(tmp_path_factory):
    yield from _demo(tmp_path_factory, "ja")


@pytest.fixture
def workspace_copy(tmp_path_factory):
    """Copies an embedded workspace for a test to change."""

    def copy(workspace):
        return Workspace(shutil.copytree(workspace.folder, tmp_path_factory.mktemp("copy") / "workspace"))

    return copy


@pytest.fixture(scope="session")
def cli():
    """Runs the program as a user would, and checks its exit status and that it shows no traceback."""

    def run(*arguments, status=0, through=(), **options):
        command = [*through, sys.executable, "-m", "cli", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run
