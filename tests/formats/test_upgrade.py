"""The upgrade from format 1.

`1-jobs.zip` holds workspaces that the release of that format made from the generated demo. `edited` has a
refinement, a name, a hidden lineage and a merge. The others are copies of it in which an ingest, an
erase or a change of the slot width was cut short. Beside each are its tweets once that release had completed the job.
"""

import itertools
import shutil
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
import sqlalchemy
from polars.testing import assert_frame_equal

from graphstore.catalog.tables import METADATA, RUNS, VERSION_TABLE
from graphstore.schema import TABLES
from graphstore.schema.corpus import TWEET
from graphstore.store import Part
from tests.faults.crashing import Crash, crash_after
from tests.read_only import unprivileged, without_write_access
from tests.samples import assert_same, exports
from tests.server import comparing
from topictide import Workspace
from topictide.core.config import FORMAT, Config
from topictide.topics.parents import is_outdated


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("1-jobs.zip"), tmp_path)
    return tmp_path


def assert_as_saved(rows, path):
    saved = pl.read_parquet(path)
    if "text" in saved:
        # The upgrade tokenises the tweets again, and blanks the mentions of erased authors.
        rows, saved = (
            own.drop("words").with_columns(pl.col("text").str.replace_all(r"@\S*", ""))
            for own in (rows, saved)
        )
    assert_frame_equal(rows.select(saved.columns), saved)


def test_edits_and_refinements_stay_and_are_up_to_date(old):
    with Workspace(old / "edited") as workspace:
        assert_as_saved(workspace.table("tweets"), old / "edited.parquet")
        assert_as_saved(workspace.lineages(run="main", hidden=True), old / "edited-lineages.parquet")
        assert workspace.edits(run="main")["placed"].to_list() == [True] * 3
        assert workspace.runs()["stale_slots"].to_list() == [0, 0]
        assert not any(is_outdated(workspace, row) for row in workspace.catalog.rows(RUNS))
        assert workspace.check(jobs=1).is_empty()
    assert f"format = {FORMAT}" in (old / "edited" / "topictide.toml").read_text()


@pytest.mark.parametrize("job", ["ingest", "erase", "rebuild"])
def test_an_interrupted_job_is_completed(old, job):
    with Workspace(old / job) as workspace:
        tweets = workspace.table("tweets")
        assert_as_saved(tweets, old / f"{job}.parquet")
        assigned = workspace.table("assignments", run="main")["tweet"]
        assert workspace.edits(run="main")["kind"].to_list() == ["label", "hide", "merge"]
        assert "Named" in workspace.lineages(run="main")["label"]
        assert len(assigned) > 250 and set(assigned) <= set(tweets["id"])
        assert workspace.check(jobs=1).is_empty()
    assert not list((old / job).glob(".*staging"))


def test_a_crash_after_any_write_loses_nothing(old):
    with Workspace(shutil.copytree(old / "ingest", old / "unbroken")) as unbroken:
        expected, runs = exports(unbroken), unbroken.runs()
    for writes in itertools.count(1):
        with Workspace(shutil.copytree(old / "ingest", old / str(writes))) as workspace:
            try:
                with pytest.MonkeyPatch.context() as patch:
                    crash_after(patch, writes)
                    workspace.runs()
            except Crash:
                assert_same(workspace, expected)
                assert_frame_equal(workspace.runs(), runs)
            else:
                break
    assert writes > 10


def test_a_read_only_one_is_read_and_copied_and_left_as_it_is(old, cli):
    with without_write_access(folder := old / "edited"):
        done = cli("copy", old / "copy", "--embedded", "-w", folder, through=unprivileged())
    assert "temporary copy" in done.stderr
    assert "format = 1" in (folder / "topictide.toml").read_text()
    with Workspace(old / "copy") as copied, Workspace(folder) as upgraded:
        assert_same(copied, upgraded)


def test_servers_are_upgraded_to_the_same_graph(old, servers):
    config = Config.load(old / "edited")
    with closing(config.open_catalog()) as source, servers.open_catalog() as target:
        target.upgrade()
        for table in METADATA.sorted_tables:
            target.put(table, source.rows(table))
        with target.transaction() as connection:
            connection.execute(sqlalchemy.text(f"UPDATE {VERSION_TABLE} SET version_num = '0001'"))
    with closing(config.open_graph()) as source, servers.open_graph(config.id) as target:
        named = {table.name: table for table in TABLES}
        parts = [
            Part(
                {named[name]: named[name].conform(source.read(named[name], run=run, slots=[slot]))}, slot, run
            )
            for run, name, slot, *_ in source.inventory().rows()
        ]
        target.write(sorted(parts, key=lambda part: TABLES.index(*part.rows)))
    # Format 1 had neither edges between tweets nor this control node.
    servers.cypher("MATCH (:Tweet)-[n]->(:Tweet) DELETE n")
    servers.cypher("MATCH (n:Topictide {role: 'turn'}) DELETE n")
    Config(old / "served", config.id, servers.graph, servers.catalog).save()
    with Workspace(old / "served") as served, Workspace(old / "edited") as embedded:
        comparing.assert_same(served, embedded)
        tweets = embedded.store.read(TWEET)
    for reference in TWEET.references:
        edges = servers.cypher(f"MATCH (a)-[:{reference.type}]->(b) RETURN a.id, b.id")
        assert sorted(map(tuple, edges)) == sorted(comparing.referred(tweets, reference.column))
