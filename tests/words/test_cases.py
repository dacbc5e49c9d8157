"""The files of tests/cases that concern words."""

from pathlib import Path

import polars as pl
import pytest

from topictide.concepts.skos import read_skos
from topictide.words import tokenise

CASES = Path(__file__).parents[1] / "cases"


def read(posts, slots=None):
    return tokenise(posts["text"], pl.Series([None] * posts.height), slots=slots)


def test_long_word():
    found = read(pl.read_ndjson(CASES / "long-word.jsonl"))
    assert found.row(0) == ("ja", ["地震"], [])


@pytest.mark.parametrize("width", [1, 2, 100])
def test_weibo_reposts_are_chinese_at_any_slot_width(width):
    posts = pl.read_json(CASES / "weibo-reposts.json")
    assert set(read(posts, pl.int_range(posts.height, eager=True) // width)["lang"]) == {"zh"}


def test_arabic_spelling():
    hamza, bare = read(pl.read_csv(CASES / "arabic-spelling.csv")).rows()
    assert hamza == bare


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("skosxl.ttl", ["ferry"]),
        ("skosxl-mixed.ttl", ["ferry", "ferryboat"]),
        ("skos-zipped.rdf.zip", ["café"]),
    ],
)
def test_skos(name, labels):
    (found,) = read_skos(CASES / name).labels.values()
    assert [label.text for label in found] == labels
