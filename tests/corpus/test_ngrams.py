import gzip
import json
from dataclasses import asdict

import polars as pl
import pytest

from graphstore.schema.change import NGRAM
from graphstore.schema.corpus import COOCCURS, OCCURS, SLOT
from topictide import TopictideError, Workspace
from topictide.corpus.ngrams import ingesting, year_graph
from topictide.readers import ngrams

YEARS = range(2004, 2016)
COUNTS = {
    "BP": dict.fromkeys(YEARS, 900),
    "BP is a great company": {year: 300 + year % 7 for year in YEARS},
    "BP oil spill disaster cleanup": {year: 2000 + year % 5 for year in YEARS if year >= 2010},
    '"quoted" tea with warm milk': dict.fromkeys(YEARS, 60),
    "BP_NOUN is a great company": {2004: 300},
    "_START_ BP is a _ADJ_": {2004: 300},
}


def version_2(path, counts=COUNTS):
    rows = "".join(f"{text}\t{year}\t{n}\t9\n" for text, years in counts.items() for year, n in years.items())
    path.write_bytes(gzip.compress(rows.encode()))
    return path


def version_3(path):
    rows = (text + "".join(f"\t{year},{n},9" for year, n in years.items()) for text, years in COUNTS.items())
    path.write_text("\n".join(rows))
    return path


def graph(workspace):
    return [workspace.store.read(table).rows() for table in (NGRAM, SLOT, OCCURS, COOCCURS)]


@pytest.fixture
def books(tmp_path):
    (totals := tmp_path / "totals.txt").write_text(
        " \t" + "".join(f"{year},1000000,50,20\t" for year in YEARS)
    )
    workspace = Workspace(tmp_path / "books")
    counts = workspace.ingest(version_2(tmp_path / "2.gz"), totals)
    assert asdict(counts) == {
        "read": 56,
        "stored": 54,
        "duplicate": 0,
        "rejected": 0,
        "ignored": 2,
        "suppressed": 0,
    }
    return workspace


def test_versions_and_order_make_no_difference(books, tmp_path, monkeypatch):
    monkeypatch.setattr(ingesting, "SPILL_ROWS", 5)
    monkeypatch.setattr(ngrams, "BLOCK_BYTES", 50)
    other = Workspace(tmp_path / "other")
    other.ingest(tmp_path / "totals.txt")
    other.ingest(version_3(tmp_path / "3"))
    assert other.ingest(tmp_path / "2.gz").stored == 0
    assert graph(other) == graph(books)


def test_overlapping_ngrams_count_a_pair_once(tmp_path):
    text = ["one", "two", "red", "blue", "oil", "spill", "green", "pink", "ten", "six"]
    windows = {" ".join(text[at : at + n]): {2000: 60} for n in (2, 5) for at in range(len(text) - n + 1)}
    workspace = Workspace(tmp_path / "books")
    workspace.ingest(version_2(tmp_path / "a.gz", windows))
    assert workspace.store.read(COOCCURS).filter(word="oil", other="spill")["count"].item() == 60
    assert workspace.store.read(OCCURS).filter(word="oil")["count"].item() == 60


def test_an_entity_and_its_break(books):
    periods = books.entity("BP")["periods"]
    assert periods["per_million"].to_list() == [900] * 12
    assert periods["sentiment"].sign().to_list() == [1] * 6 + [-1] * 6
    assert "spill" in periods["neighbours"][-1]
    (found,) = books.breakpoints("BP").rows(named=True)
    assert (found["time"].year, found["tweets"][0]) == (2010, "BP oil spill disaster cleanup")


def test_around_a_word_from_the_command_line(cli, tmp_path):
    with version_3(path := tmp_path / "3").open("a") as file:
        file.write("\nBP broken\t2004,x\n")
    done = cli("ingest", path, "--around", "spills", "-w", tmp_path / "w", "--format", "json")
    assert [json.loads(done.stdout)[name] for name in ("read", "stored", "rejected")] == [45, 6, 1]
    assert "Line 7" in done.stderr
    assert "tea" not in Workspace(tmp_path / "w").store.read(OCCURS)["word"]


def test_rebuild_applies_the_word_lists_and_loses_nothing(books):
    before, lists = graph(books), books.folder / "stopwords.txt"
    lists.write_text("milk\n")
    books.rebuild()
    assert "milk" not in books.store.read(OCCURS)["word"]
    lists.write_text("")
    books.rebuild()
    with pytest.raises(TopictideError, match="by year"):
        books.rebuild(slot="10y")
    assert graph(books) == before


def test_an_interrupted_ingest_is_completed_by_repeating_it(books, tmp_path, monkeypatch):
    other, build = Workspace(tmp_path / "other"), year_graph.year_graph
    sources = tmp_path / "2.gz", tmp_path / "totals.txt"
    with monkeypatch.context() as patch:
        patch.setattr(
            ingesting, "year_graph", lambda slot, *more: build(slot, *more) if slot.year < 2009 else 1 / 0
        )
        with pytest.raises(ZeroDivisionError):
            other.ingest(*sources)
    assert "interrupted" in other.status()["workspace"]["state"].item()
    other.ingest(*sources)
    assert graph(other) == graph(books)


def test_tweets_and_ngrams_never_mix(books, ingested, tmp_path):
    tweets = pl.DataFrame({"time": ["2010-05-01"], "text": ["oil"]})
    for refused in (
        lambda: books.ingest(tweets),
        books.analyze,
        lambda: ingested(tweets).ingest(tmp_path / "2.gz"),
        lambda: Workspace(tmp_path / "new").ingest(tmp_path / "2.gz", tweets),
    ):
        with pytest.raises(TopictideError, match="n-gram"):
            refused()
