import json

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from tests.browser import NARROW, label_faults, settle
from topictide import TopictideError
from topictide.studies.agreement import agreement


@pytest.mark.parametrize(
    ("first", "second"),
    [
        np.random.default_rng(0).integers(5, size=(2, 80)),
        ([0, 0, 0, 1, 1, 2], [5, 5, 4, 4, 3, 3]),
        ([0, 0, 0], [1, 1, 1]),
        ([0, 1, 2], [2, 1, 0]),
        ([0, 0, 0], [0, 1, 2]),
        ([0], [0]),
    ],
)
def test_agreement_equals_that_of_scikit_learn(first, second):
    shared = pl.DataFrame({"first": first, "second": second, "slot": 0}).group_by(pl.all()).len("tweets")
    found = agreement(shared, "slot").row(0, named=True)
    assert found["ari"] == pytest.approx(adjusted_rand_score(first, second))
    assert found["nmi"] == pytest.approx(normalized_mutual_info_score(first, second))


def test_the_finer_grouping_is_whole():
    shared = pl.DataFrame({"first": [0, 1], "second": [0, 0], "tweets": [3, 1], "slot": 0})
    assert agreement(shared, "slot").select("first_whole", "second_whole").row(0) == (1, 10 / 16)


def test_measures_are_those_of_the_exported_tables(several_runs):
    found = several_runs.compare("main", "coarse")
    assert found["runs"]["run"].to_list() == ["main", "coarse"]
    for row in found["runs"].iter_rows(named=True):
        topics = several_runs.table("topics", run=row["run"])
        words = [slot["words"].explode().to_list() for slot in topics.partition_by("slot")]
        assert (row["topics"], row["lineages"]) == (len(topics), topics["lineage"].n_unique())
        assert row["npmi"] == pytest.approx(topics["npmi"].mean())
        assert row["diversity"] == pytest.approx(np.mean([len(set(own)) / len(own) for own in words]))
        assert row["seconds"] == several_runs.runs().filter(run=row["run"])["seconds"].item()

    one, other = (
        several_runs.table("assignments", run=run).join(
            several_runs.table("topics", run=run), on=["topic", "lineage"]
        )
        for run in ("main", "coarse")
    )
    both = one.join(other, on="tweet")
    slots = both.partition_by("slot")
    within = [adjusted_rand_score(slot["topic"], slot["topic_right"]) for slot in slots]
    assert found["agreement"]["ari"].to_list() == pytest.approx(
        [
            np.average(within, weights=[len(slot) for slot in slots]),
            adjusted_rand_score(both["lineage"], both["lineage_right"]),
        ]
    )
    best = found["lineages"].row(0, named=True)
    here, there = both["lineage"] == best["lineage"], both["lineage_right"] == best["match"]
    assert best["overlap"] == pytest.approx((here & there).sum() / (here | there).sum())


def test_only_the_slots_of_both_runs_count(several_runs):
    found = several_runs.compare("main", "morning")
    assert found["runs"]["slots"].to_list() == [3, 3]
    assert found["runs"]["npmi"].n_unique() == 1
    assert found["agreement"]["ari"].to_list() == [1, 1]


def test_runs_with_no_tweet_in_common_have_no_agreement(demo_en, workspace_copy):
    workspace = workspace_copy(demo_en)
    for word in ("kitten", "recipe"):
        workspace.analyze(word, matching=word, until=workspace.volume()["slot"][4], jobs=1)
    found = workspace.compare("kitten", "recipe")
    assert len(found["runs"]) == 2
    assert found["agreement"].is_empty()
    assert found["lineages"].is_empty()


@pytest.mark.parametrize(
    ("runs", "options", "message"),
    [
        (("main", "main"), {}, "Both runs"),
        (("main", "absent"), {}, "The runs are"),
        (("morning", "night"), {}, "no slot in common"),
        (("main", "multi"), {"word": "unheardof"}, "No tweet matches"),
    ],
)
def test_faults_name_their_cause(several_runs, runs, options, message):
    with pytest.raises(TopictideError, match=message):
        several_runs.compare(*runs, **options)


def test_the_command_prints_and_draws_both_life_cycles(several_runs, cli, tmp_path):
    command = ("compare", "main", "multi", "-w", several_runs.folder, "--word", "Veldmere")
    found = json.loads(cli(*command, "--format", "json", "--figure", tmp_path / "cycles.svg").stdout)
    for run in ("main", "multi"):
        topics = [row["topic"] for row in found["lifecycle"] if row["run"] == run]
        assert topics == several_runs.lifecycle("Veldmere", run=run)["topic"].to_list() != []
    drawn = (tmp_path / "cycles.svg").read_text(encoding="utf-8")
    assert "main (walk)" in drawn
    assert "multi (multislice)" in drawn
    assert "diversity" in cli(*command).stdout


def test_a_run_that_never_holds_the_word_is_drawn_as_a_note(several_runs, tmp_path):
    several_runs.compare("main", "morning", word="toxic").figure(tmp_path / "cycles.svg")
    assert (tmp_path / "cycles.svg").read_text(encoding="utf-8").count(">No topic holds the word.<") == 1


def test_the_view_compares_the_chosen_runs_and_word(browse, several_runs):
    page = browse(several_runs, "/compare?run=main", width=NARROW)
    assert page.locator("h1").inner_text() == "main and multi"
    page.locator("main").get_by_label("Word", exact=True).fill("veldmere")
    page.keyboard.press("Enter")
    settle(page)
    assert "multi (multislice)" in page.locator("#life-cycles").inner_text()
    assert label_faults(page) == []


def test_the_view_says_how_to_make_a_second_run(browse, demo_en):
    assert "only one run" in browse(demo_en, "/compare").locator("main").inner_text()


def test_the_overlap_is_of_whole_lineages(several_runs):
    rows = several_runs.compare("main", "morning").lineages
    sizes = rows.select(
        smaller=pl.min_horizontal("tweets", "match_tweets"),
        larger=pl.max_horizontal("tweets", "match_tweets"),
    )
    assert (rows["overlap"] <= sizes["smaller"] / sizes["larger"]).all() and rows["overlap"].min() < 0.5
