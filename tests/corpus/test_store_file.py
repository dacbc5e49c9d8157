"""The embedded store's one file: whole after a command, and readable where it cannot be written."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from graphstore import sqlite
from graphstore.embedded import EmbeddedStore
from graphstore.schema.corpus import TWEET
from tests.graphstore.rows import FIRST, SECOND, slot_part
from tests.read_only import unprivileged, without_write_access
from tests.samples import posts
from topictide import Workspace

POSTS = posts((0, "ann", "The river is rising"), (5, "bo", "The bridge is closed"))


def tweets_in_the_two_files(folder, copy):
    copy.mkdir()
    for name in ("topictide.toml", "topictide.sqlite"):
        shutil.copy(folder / name, copy)
    with Workspace(copy) as workspace:
        return workspace.table("tweets").height


def test_a_command_leaves_no_log(cli, tmp_path):
    POSTS.write_csv(tmp_path / "posts.csv")
    cli("ingest", tmp_path / "posts.csv", "-w", folder := tmp_path / "workspace")
    assert not list(folder.glob("topictide.sqlite-*"))
    assert tweets_in_the_two_files(folder, tmp_path / "copy") == 2


def test_the_file_is_whole_after_a_write_though_it_stays_open(tmp_path):
    with Workspace(tmp_path / "workspace") as workspace:
        workspace.ingest(POSTS, jobs=1)
        assert tweets_in_the_two_files(workspace.folder, tmp_path / "copy") == 2


def test_a_read_only_workspace_is_read_and_not_written(demo_en, workspace_copy, cli, tmp_path):
    folder = workspace_copy(demo_en).folder
    with closing(sqlite3.connect(folder / "topictide.sqlite")) as file:
        file.execute("SELECT 1 FROM graph_parts")  # closing it removes the log

    def run(*arguments, status=0):
        return cli(*arguments, "-w", folder, status=status, through=unprivileged())

    with without_write_access(folder):
        assert len(json.loads(run("topics", "--format", "json", "--limit", "3").stdout)) == 3
        run("check", "--jobs", "1")
        assert "is read-only" in run("analyze", status=1).stderr


@pytest.mark.parametrize("owner_stays", [False, True])
def test_a_reader_without_write_access_sees_what_the_owner_writes_later(tmp_path, monkeypatch, owner_stays):
    with closing(EmbeddedStore(path := tmp_path / "store.sqlite")) as owner:
        owner.create()
        owner.write([slot_part(FIRST, {"1": "ann"})])
    with monkeypatch.context() as patch:
        patch.setattr(sqlite, "is_read_only", lambda path: True)
        reader = EmbeddedStore(path)
        assert reader.read(TWEET).height == 1
    with closing(reader), closing(EmbeddedStore(path)) as owner:
        owner.write([slot_part(SECOND, {"2": "bo"})])
        if not owner_stays:
            owner.close()
        monkeypatch.setattr(sqlite, "is_read_only", lambda path: True)
        assert reader.read(TWEET).height == 2
