"""The program as a user meets it: its streams, its exit status and its messages."""

import csv
import io
import json
import subprocess
import sys

import pytest

from topictide.demo import story


def test_the_main_job_prints_lineages_and_writes_a_report(cli, tmp_path):
    story("ja", 3, 600).write(tmp_path / "tweets.jsonl")
    done = cli("run", "tweets.jsonl", cwd=tmp_path, fresh=True)
    assert "main/2021" in done.stdout and "Chose slots of" in done.stderr
    assert "<html" in (tmp_path / "report.html").read_text("utf-8")
    counts = json.loads(
        cli(
            "ingest",
            "-",
            "--format",
            "json",
            cwd=tmp_path,
            input=(tmp_path / "tweets.jsonl").read_text("utf-8"),
        ).stdout
    )
    assert counts == {
        "read": 600,
        "stored": 0,
        "duplicate": 600,
        "rejected": 0,
        "ignored": 0,
        "suppressed": 0,
    }


def test_json_and_csv_hold_the_same_rows(cli, demo_ja):
    as_json, as_csv = (
        cli("topics", "-w", demo_ja.folder, "--format", format).stdout for format in ("json", "csv")
    )
    rows = [(row["topic"], row["slot"], row["label"]) for row in json.loads(as_json)]
    assert rows == [(row["topic"], row["slot"], row["label"]) for row in csv.DictReader(io.StringIO(as_csv))]
    assert len(rows) == demo_ja.topics().height


def test_a_tweet_cannot_style_or_steer_the_terminal(cli, tmp_path):
    (tmp_path / "posts.csv").write_text("time,text\n2021-10-12,[bold]fire[/oops] \x1b[2J\n")
    shown = cli("ingest", "posts.csv", "--dry-run", cwd=tmp_path).stdout
    assert "[bold]fire[/oops]" in shown and "\x1b" not in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["topics"], "no workspace"),
        (["run", "missing.csv"], "does not exist"),
        (["run", "empty.csv"], "no posts"),
        (["run", "timeless.csv"], "--time"),
        (["run", "timeless.csv", "--slot", "7m"], "30m"),
        (["ingest", "timeless.csv", "-w", "empty.csv"], "Check the path"),
    ],
)
def test_bad_input_gets_a_message_and_no_result(cli, tmp_path, arguments, message):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "timeless.csv").write_text("body,user\nharbour fire,a\n")
    done = cli(*arguments, cwd=tmp_path, status=1)
    assert done.stderr.startswith("Error: ") and message in done.stderr and not done.stdout


def test_erase_only_counts_without_yes(cli, demo_en, workspace_copy):
    workspace = workspace_copy(demo_en)
    author = workspace.table("tweets")["author"][0]
    done = cli("erase", "--author", author, "-w", workspace.folder, "--format", "json", status=1)
    assert json.loads(done.stdout)["tweets"] > 0 and "--yes" in done.stderr
    assert workspace.slot_sizes() == demo_en.slot_sizes()


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("cli.main", "polars numpy sqlalchemy"),
        ("topictide.workspace", "numba scipy igraph altair pyarrow neo4j alembic fastapi"),
    ],
)
def test_starting_loads_no_library_that_it_does_not_need(module, heavy):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"], text=True
    )
    assert set(heavy.split()).isdisjoint(loaded.split())


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks by default")
def test_a_process_can_fork_after_importing_the_package():
    """polars' threads do not survive a fork, so no module may compute with it while it is imported."""
    script = (
        "import os, polars, topictide.workspace, topictide.topics.fitting, topictide.corpus.accounting\n"
        "import signal; child = os.fork(); signal.alarm(60)\n"
        "assert child or polars.DataFrame({'a': range(10**5)}).group_by('a').len().height\n"
        "raise SystemExit(child and os.wait()[1] != 0)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
