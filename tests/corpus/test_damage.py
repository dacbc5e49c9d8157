import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from graphstore.catalog.tables import METADATA, VERSION_TABLE
from tests.samples import assert_same
from topictide import StoreError, TopictideError, Workspace
from topictide.core.config import FORMAT


@pytest.fixture
def victim(demo_en, workspace_copy):
    with workspace_copy(demo_en) as workspace:
        execute(workspace, "PRAGMA wal_checkpoint(TRUNCATE)")
        yield workspace


def execute(workspace, statement):
    with closing(sqlite3.connect(workspace.config.store_file, isolation_level=None)) as file:
        file.executescript(f"PRAGMA foreign_keys = ON; {statement}")


def contents(workspace):
    return {
        path.name: path.read_bytes()
        for path in workspace.folder.iterdir()
        if not path.name.endswith(("-shm", "-wal"))
    }


def test_the_migrations_make_the_declared_tables(demo_en):
    with demo_en.catalog.transaction() as connection:
        options = {
            "version_table": VERSION_TABLE,
            "include_name": lambda name, *_: not (name or "").startswith("graph_"),
        }
        assert compare_metadata(MigrationContext.configure(connection, opts=options), METADATA) == []


@pytest.mark.parametrize("table", ["OCCURS", "Slot", "ABOUT", "Topic", "PART_OF"])
def test_check_finds_lost_rows_and_its_fix_mends_them(victim, demo_en, table):
    execute(
        victim, f"DELETE FROM graph_parts WHERE id = (SELECT min(id) FROM graph_parts WHERE name = '{table}')"
    )
    assert victim.check()["fix"].to_list() == ["Run `topictide rebuild`."]
    victim.rebuild()
    assert victim.check().is_empty()
    assert_same(victim, demo_en)


def test_check_finds_lost_tweets(victim):
    execute(
        victim, "DELETE FROM graph_parts WHERE id = (SELECT min(id) FROM graph_parts WHERE name = 'Tweet')"
    )
    assert "Ingest its files again" in victim.check()["fix"][0]
    victim.demo(lang="en")
    assert victim.check().is_empty()


@pytest.mark.parametrize("keep", [0, 50, 100_000])
def test_a_file_cut_short_is_reported_and_never_read_as_empty(victim, keep):
    path = victim.config.store_file
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(StoreError, match="damaged"):
        victim.table("tweets")


def test_changed_bytes_are_reported(victim):
    execute(victim, "UPDATE graph_blobs SET bytes = CAST(replace(bytes, 'toxic', 'tonic') AS BLOB)")
    with pytest.raises(StoreError, match="checksum"):
        victim.topics()


def test_a_missing_store_is_not_made_anew(victim):
    victim.config.store_file.unlink()
    with pytest.raises(StoreError, match="missing"):
        victim.analyze()
    assert not victim.config.store_file.exists()


def test_a_newer_format_is_refused_untouched(victim):
    settings = victim.folder / "topictide.toml"
    settings.write_text(settings.read_text().replace(f"format = {FORMAT}", f"format = {FORMAT + 1}"))
    before = contents(victim)
    with pytest.raises(TopictideError, match="newer"):
        Workspace(victim.folder).analyze()
    assert contents(victim) == before


def test_a_newer_catalog_is_refused_untouched(victim):
    execute(victim, f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    before = contents(victim)
    with pytest.raises(StoreError, match="newer"):
        victim.analyze()
    assert contents(victim) == before


def test_a_second_writer_is_told_to_wait_and_a_reader_is_not(victim):
    with victim.writing(), Workspace(victim.folder) as other:
        with pytest.raises(StoreError, match="Wait"):
            other.analyze()
        assert other.topics().height
