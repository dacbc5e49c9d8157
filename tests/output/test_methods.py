import pytest

from tests.samples import posts

TEXTS = ["the harbour fire is out", "smoke over the harbour", "a fire at the harbour"]


def test_only_the_tokenisers_that_ran_are_named(demo_en, demo_ja):
    english, japanese = (workspace.methods()["paragraph"] for workspace in (demo_en, demo_ja))
    assert "simplemma" in english and "fugashi" not in english and "Spanish" not in english
    assert "fugashi" in japanese and "Spanish" not in japanese


def test_camps_are_described_where_there_are_some(demo_en):
    assert "Camps of authors" in demo_en.methods()["paragraph"]


@pytest.mark.parametrize(
    ("authors", "settings", "said", "unsaid"),
    [
        (True, {}, ["k-means", "mixture", "merging", "up to five steps", "two camps"], ["Camps of authors"]),
        (False, {}, ["k-means", "mixture", "merging"], ["EM", "Hashimoto", "authors"]),
        (True, {"alpha": 0.5}, ["k-means", "until it settled", "alpha = 0.5"], ["five steps"]),
        (True, {"exclude_authors": "wren"}, ["authors left out = 1"], ["wren"]),
        (True, {"preset": "paper"}, ["random start", "Hashimoto"], ["k-means", "camps"]),
        (True, {"method": "nmf"}, ["factorisation of tf-idf", "k-means"], ["EM", "SVD"]),
        (True, {"method": "nmf", "preset": "paper"}, ["SVD"], ["k-means"]),
    ],
)
def test_the_steps_are_those_that_ran(fresh, authors, settings, said, unsaid):
    workspace, rows = fresh(), posts(*((0, "heron", text) for text in TEXTS))
    workspace.ingest(rows if authors else rows.drop("author"), lang="en")
    workspace.analyze(jobs=1, **settings)
    found = workspace.methods()
    assert [words for words in said + unsaid if words in found["paragraph"]] == said
    assert any("Hashimoto" in work for work in found["references"]) == ("Hashimoto" in found["paragraph"])
