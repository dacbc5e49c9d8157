import json

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_mutual_info_score

from analytics.hierarchy import transfer
from analytics.walk.em import Communities
from benchmarks.two_camps import START, two_levels
from graphstore.schema.rivals import FINER_WITHIN, SUBJECT, WITHIN
from topictide import TopictideError


def test_transfer_is_the_formula():
    rng = np.random.default_rng(0)
    counts = rng.poisson(0.7, (6, 8)).astype(float)
    states = [Communities.at_random(csr_array(counts), count, rng) for count in (4, 2)]
    joint = [np.einsum("k,ak,wk->awk", state.shares, state.authors, state.words) for state in states]
    before, after = (own / own.sum(axis=2, keepdims=True) for own in joint)
    expected = np.einsum("aw,awk,awl->kl", counts / counts.sum(), before, after)
    assert transfer(csr_array(counts), *states) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("own", [0.35, 0.7])
def test_both_planted_levels_are_found_and_stored(analysed, own):
    workspace = analysed(posts := two_levels(3, 3, own, seed=1))
    found = workspace.hierarchy(START)
    subjects = found["subjects"]
    assert {3, 9} <= set(found["levels"]["subjects"])
    assert subjects.group_by("level").agg(pl.sum("tweets"))["tweets"].unique().to_list() == [posts.height]
    children = subjects.drop_nulls("parent").group_by(subject="parent").agg(below=pl.sum("tweets"))
    assert children.join(subjects, on="subject").filter(pl.col("below") != pl.col("tweets")).is_empty()
    stored = workspace.store.read(SUBJECT, run="main")
    edges = pl.concat(workspace.store.read(table, run="main")["subject"] for table in (WITHIN, FINER_WITHIN))
    assert set(stored["id"]) == set(edges) == set(subjects.filter(pl.col("level") != 0)["subject"])
    workspace.analyze(seed=1, jobs=1)
    assert workspace.store.read(SUBJECT, run="main").is_empty()


@pytest.mark.parametrize(
    ("own", "level", "truth"), [(0.7, 1, "subject"), (0.7, 9, "subject"), (0.35, -1, "story")]
)
def test_a_whole_run_can_be_made_at_another_level(analysed, own, level, truth):
    posts = two_levels(3, 3, own, seed=1)
    found = analysed(posts, level=level).table("assignments").select("tweet", "topic")
    rows = found.join(posts, left_on="tweet", right_on="id")
    assert adjusted_mutual_info_score(rows[truth].to_list(), rows["topic"].to_list()) > 0.9


def test_a_slot_of_one_tweet_has_one_level(analysed):
    workspace = analysed(two_levels(1, 1, 0.5, seed=1).head(1))
    assert workspace.hierarchy(START, store=False)["levels"]["level"].to_list() == [0]
    with pytest.raises(TopictideError, match="no level 2"):
        workspace.hierarchy(START, level=2)


def test_the_command_draws_the_levels(cli, analysed, tmp_path):
    folder, path = analysed(two_levels(2, 3, 0.7, seed=1)).folder, tmp_path / "levels.svg"
    done = cli(
        "hierarchy", "2022-06-01T00:30", "-w", folder, "--level", 1, "--figure", path, "--format", "json"
    )
    subjects = json.loads(done.stdout)["subjects"]
    assert len(subjects) == 2
    assert subjects[0]["label"] in path.read_text(encoding="utf-8")
