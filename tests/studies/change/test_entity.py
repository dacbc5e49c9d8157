import json

import numpy as np
import polars as pl
import pytest

from analytics.change.senses import find_senses
from benchmarks.streams import ENTITY, WORDS, Stream
from topictide import TopictideError
from topictide.studies.change import mentions

FRUIT = ["orchard", "juice", "delicious", "pie", "harvest", "cider", "tree"]
FIRM = ["phone", "laptop", "lawsuit", "crash", "software", "screen", "terrible"]


@pytest.fixture
def apples(ingested):
    rng = np.random.default_rng(0)

    def texts(name, words):
        return [
            f"{name} {' '.join([*rng.choice(words, 3, replace=False), rng.choice(WORDS)])}" for _ in range(40)
        ]

    return ingested([texts("apple", FIRM if at >= 3 else FRUIT) + texts("pear", FRUIT) for at in range(6)])


def test_a_word_that_changes_sense(apples):
    found = apples.entity("Apples")
    periods = found["periods"]
    assert periods["mentions"].to_list() == [40] * 6
    assert periods["per_million"].to_list() == [100_000] * 6
    assert (periods["drift"].fill_null(0) > 0.2).to_list() == [False] * 3 + [True] + [False] * 2
    assert periods["sentiment"].sign().to_list() == [1] * 3 + [-1] * 3
    assert set(periods["neighbours"][-1][:7]) == set(FIRM)
    assert {frozenset(own[:7]) for own in found["senses"]["words"].to_list()} == {
        frozenset(FRUIT),
        frozenset(FIRM),
    }
    firm = found["sense_shares"].filter(pl.col("label").str.contains_any(FIRM))
    assert firm["share"].to_list() == [0] * 3 + [1] * 3


def test_two_entities_and_the_most_changed(apples, tmp_path):
    both = apples.entity("apple", "pear")
    both.figure(tmp_path / "both.svg")
    comparison = both.comparison
    assert (comparison["similarity"] > 0.8).to_list() == [True] * 3 + [False] * 3
    assert set(comparison["first_more"][-1][:7]) == set(FIRM)
    first = apples.changed().row(0, named=True)
    assert (first["word"], first["time"].hour) == ("apple", 3)
    assert set(first["after"]) <= set(FIRM)


def test_phrases_and_spellings(ingested):
    workspace = ingested([["oil spill news", "spill of oil", "#oilspill again", "BP oil spill", "BP shares"]])
    assert workspace.entity("oil spill")["periods"]["tweets"].to_list() == [3]
    assert workspace.entity('"oil spill", BP')["periods"]["tweets"].to_list() == [3]
    assert workspace.entity('"oil spill" OR #oilspill -BP')["periods"]["tweets"].to_list() == [3]
    assert workspace.changed().is_empty()
    for arguments, message in (
        (["nothing here"], "No tweet"),
        ([""], "empty"),
        (["BP", "bp"], "same tweets"),
    ):
        with pytest.raises(TopictideError, match=message):
            workspace.entity(*arguments)
    with pytest.raises(TopictideError, match="shorter"):
        workspace.entity("BP", period="1m")


def test_a_long_document_gives_passages(ingested):
    parts = [
        f"{' '.join(WORDS[at : at + 30])} atomic energy {' '.join(WORDS[at + 30 : at + 60])} horrible"
        for at in (0, 60)
    ]
    text = f"{' '.join(parts)} {' '.join(WORDS[200:220])}"
    row = ingested([[text]]).entity("energy")["periods"].row(0, named=True)
    assert (row["mentions"], row["tweets"], row["neighbours"], row["sentiment"]) == (2, 1, ["atomic"], 0)


def test_a_sample_keeps_exact_frequencies_and_finds_no_drift(ingested, monkeypatch):
    workspace = ingested(Stream(slots=12, tweets=30, volume="ramp").generate(0))
    monkeypatch.setattr(mentions, "BUDGET", 600)
    sampled, exact = (workspace.entity(ENTITY, period="6h", exact=own)["periods"] for own in (False, True))
    assert sampled["per_million"].equals(exact["per_million"])
    assert 0 < sampled["texts"].sum() < exact["texts"].sum() == exact["tweets"].sum()
    assert exact["drift"][1] < 0.1
    assert workspace.changed().is_empty()


def test_neighbours_that_meet_by_chance_are_one_sense():
    holds = np.random.default_rng(0).random((2000, 80)) < 1 / np.arange(3, 83)
    assert len(find_senses(holds.astype(np.float32), np.ones(2000))[0]) == 1


def test_naive_bayes_follows_the_given_word(apples):
    plain = apples.bayes("apple", period="3h")
    assert plain.group_by("period").agg(pl.sum("probability"))["probability"].to_list() == pytest.approx(
        [1, 1]
    )
    assert [own in FIRM for own in plain.filter(rank=1)["word"]] == [False, True]
    for given, words in (("cider", FRUIT), ("laptop", FIRM)):
        assert set(apples.bayes("apple", [given], period="6h", limit=5)["word"]) <= set(words)


def test_the_commands(cli, demo_ja):
    found = json.loads(cli("entity", "雨", "-w", demo_ja.folder, "--format", "json").stdout)
    assert any("デマ" in own["words"] for own in found["senses"])
    assert any(own["sentiment"] for own in found["periods"])
    assert "no change" in cli("sequences", "雨", "--state", "sense", "-w", demo_ja.folder).stdout
