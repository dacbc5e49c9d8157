"""What a user installs works outside the checkout, on the oldest and the newest Python."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.servers import unavailable

ROOT = Path(__file__).parent.parent
DECLARED = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["requires-python"]
OLDEST, BEYOND = map(int, re.findall(r"3\.(\d+)", DECLARED))


def uv(*arguments, cwd):
    done = subprocess.run(["uv", *map(str, arguments)], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def wheel(folder):
    uv("build", "--wheel", "--out-dir", folder / "dist", ROOT, cwd=folder)
    return next((folder / "dist").glob("*.whl"))


def git_url(folder):
    return f"topictide @ git+{ROOT.as_uri()}"


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
@pytest.mark.parametrize(("source", "python"), [(wheel, f"3.{BEYOND - 1}"), (git_url, f"3.{OLDEST}")])
def test_an_install_runs_the_demo_and_the_explorer(tmp_path, monkeypatch, source, python):
    found = subprocess.run(["uv", "venv", "--python", python, "env"], cwd=tmp_path, capture_output=True)
    if found.returncode:
        unavailable(f"needs Python {python}")
    uv("pip", "install", "--python", "env", source(tmp_path), cwd=tmp_path)
    program = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin") / "topictide"
    # A file in its place makes the cache folder as unwritable, even for root, as a read-only install does.
    for package in next((tmp_path / "env").rglob("site-packages")).glob("analytics/**/"):
        (package / "__pycache__").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.delenv("PYTHONPATH", raising=False)

    def run(*arguments):
        return subprocess.run([program, *arguments], cwd=tmp_path, capture_output=True, encoding="utf-8")

    demo = run("demo", "--format", "json")
    assert demo.returncode == 0, demo.stderr
    assert len(json.loads(demo.stdout)) >= 10 and "Compiling" in demo.stderr
    assert (tmp_path / "topictide-demo" / "report.html").stat().st_size > 100_000
    again = run("analyze", "-w", "topictide-demo", "--seed", "1")
    assert again.returncode == 0 and "Compiling" not in again.stderr
    assert (
        "`methods` extra" in run("analyze", "-w", "topictide-demo", "--method", "lda", "--run", "lda").stderr
    )

    command = [program, "explore", "-w", "topictide-demo", "--no-browser", "--port", "0"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            address = re.search(r"http://[\w.:]+", server.stdout.readline())[0]
            page = urlopen(address).read().decode()
            assets = re.findall(r'(?:src|href)="(/static/[^"]+)"', page)
            assert assets and all(urlopen(address + asset).read() for asset in assets)
        finally:
            server.terminate()
