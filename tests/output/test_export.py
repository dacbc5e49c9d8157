import csv
import io
import json
from functools import partial

import polars as pl
import pytest

from tests.samples import NOON, platform_id, posts
from topictide import TopictideError
from topictide.core import bundles, workbook
from topictide.core.tabular import to_csv, to_json

FIELDS = {
    "tweets": "id time slot author text words",
    "topics": "topic slot lineage label tweets authors coherence npmi words",
    "assignments": "tweet topic weight key lineage story",
    "stories": "story label kind start peak end tweets authors",
    "transitions": "source target weight word_overlap author_overlap",
    "lineages": "lineage label start end tweets kind",
}
READERS = {
    "csv": pl.read_csv,
    "jsonl": partial(pl.read_ndjson, infer_schema_length=None),
    "parquet": pl.read_parquet,
}


@pytest.mark.parametrize("ending", READERS)
@pytest.mark.parametrize("table", FIELDS)
def test_every_table_in_every_format(demo_ja, tmp_path, monkeypatch, table, ending):
    monkeypatch.setattr(bundles, "BUNDLE_TWEETS", 2000)
    written = READERS[ending](demo_ja.export(table, tmp_path / f"out.{ending}"))
    fields = FIELDS[table].split()
    assert written.columns[: len(fields)] == fields
    assert written.height == demo_ja.table(table).height > 0


def test_text_never_runs_as_a_formula(fresh, tmp_path):
    texts = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", 'plain, with "marks"\nand a line']
    workspace = fresh()
    workspace.ingest(
        posts(*((n, "=A1", text) for n, text in enumerate(texts)), **{"=head": ["-1.5"] * 5}), keep="=head"
    )
    with workspace.export("tweets", tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["text"] for row in rows] == [f"'{text}" for text in texts[:4]] + texts[4:]
    assert (rows[0]["author"], rows[0]["'=head"], rows[0]["time"]) == ("'=A1", "-1.5", "2021-10-12T12:00:00Z")
    assert pl.read_ndjson(workspace.export("tweets", tmp_path / "out.jsonl"))["text"].to_list() == texts


def test_pseudonyms_are_keyed_and_hide_every_name(fresh, monkeypatch):
    workspace = fresh()
    workspace.ingest(
        posts((0, "kestrel9", "fire @osprey4"), (1, "osprey4", "RT @kestrel9: fire"), (2, "kestrel9", "rain"))
    )
    with pytest.raises(TopictideError, match="TOPICTIDE_PSEUDONYM_KEY"):
        workspace.table("tweets", pseudonyms=True)
    workspace.analyze()
    authors = []
    for key in ("a" * 20, "a" * 20, "b" * 20):
        monkeypatch.setenv("TOPICTIDE_PSEUDONYM_KEY", key)
        authors.append(workspace.table("tweets", pseudonyms=True)["author"].to_list())
    assert authors[0] == authors[1] != authors[2] and authors[0][0] == authors[0][2] != authors[0][1]
    for table in FIELDS:
        written = workspace.table(table, pseudonyms=True).write_json()
        assert "kestrel9" not in written and "osprey4" not in written
    assert workspace.table("tweets", ids_only=True).columns == ["id"]


def test_a_failed_export_leaves_the_old_file(demo_en, tmp_path):
    (path := tmp_path / "out.csv").write_text("mine")
    with pytest.raises(TopictideError, match="no run"):
        demo_en.export("assignments", path, run="other")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
    with pytest.raises(TopictideError, match=r"\.parquet"):
        demo_en.export("topics", tmp_path / "out.xls")


def test_keys_join_where_ids_repeat_or_are_missing(fresh):
    rows = posts(*((n, f"author{n}", f"harbour fire {'boat' if n % 2 else 'smoke'}") for n in range(8)))
    for given in (rows, rows.with_columns(id=pl.lit("6.29697E+17"))):
        workspace = fresh()
        workspace.ingest(given)
        workspace.analyze(jobs=1)
        joined = workspace.table("tweets").join(workspace.table("assignments"), on="key", validate="1:1")
        assert joined.join(workspace.topics(), on=["topic", "lineage"]).height == 8


def test_a_workbook_keeps_ids_japanese_and_formulas_as_text(fresh, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 2)
    texts, ids = ["=1+1", "有害物質の雨", "{=SUM(A1)}"], [platform_id(n) for n in range(3)]
    workspace = fresh()
    workspace.ingest(posts(*((n, "007", text) for n, text in enumerate(texts)), id=ids))
    sheets = pl.read_excel(workspace.export("tweets", tmp_path / "out.xlsx"), sheet_id=0)
    written = pl.concat(sheet.select("id", "text", "author", "time") for sheet in sheets.values())
    assert len(sheets) == 2 and written["time"][0] == NOON.replace(tzinfo=None)
    assert written.drop("time").rows() == [(id, text, "007") for id, text in zip(ids, texts, strict=True)]


def test_no_escape_reaches_the_terminal():
    text = "\x1b=1+1 \x1b]0;title\x07 \x9b2J \u202e\rover\r\nnext"
    frame = pl.DataFrame({"\x1b[1m": [text], "words": [[text]]})
    for printed in (to_csv(frame), to_json(frame)):
        assert not set(printed) & set("\x1b\x07\x9b\u202e\r")
    assert json.loads(to_json(frame)) == frame.to_dicts()
    assert list(csv.reader(io.StringIO(to_csv(frame))))[1][0] == "' =1+1  ]0;title   2J   over\nnext"


def test_a_frame_without_ids_joins_back_row_by_row(fresh):
    rows = [(n % 3, f"author{n}", f"harbour fire &amp; {'boat' if n % 2 else 'smoke'}") for n in range(6)]
    frame = posts(*rows, rows[0], (9, "wren", None), (9, "gone", "harbour"), code=range(9))
    workspace = fresh()
    workspace.ingest(frame)
    workspace.erase(authors="gone", jobs=1)
    joined = frame.with_columns(workspace.keys(frame)).join(
        workspace.table("tweets"), on="key", validate="1:1"
    )
    assert sorted(joined.select("code", "code_right").rows()) == [(n, n) for n in range(7)]


def test_stories_can_be_counted_from_the_assignments(fresh, told):
    source = told.group_by("text").agg(pl.first("id", "time"), pl.len()).sort("len", "id").row(-1, named=True)
    reply = pl.DataFrame(
        {"id": [platform_id(1)], "time": [source["time"]], "text": "the", "reply_to": source["id"]}
    )
    workspace = fresh()
    workspace.ingest(
        pl.concat([told.select("id", "time", "author", "text"), reply], how="diagonal"), slot="1h"
    )
    workspace.analyze(jobs=1)
    rows = workspace.table("assignments")
    assert set(rows["story"].drop_nulls().value_counts().rows()) == set(
        workspace.table("stories")["story", "tweets"].rows()
    )
    assert platform_id(1) in rows.filter(pl.col("topic").is_null())["tweet"]


def test_pseudonyms_and_the_report_leave_out_the_users_columns(fresh, contested, monkeypatch):
    monkeypatch.setenv("TOPICTIDE_PSEUDONYM_KEY", "a" * 20)
    workspace = fresh()
    workspace.ingest(
        contested.select("time", "author", "text", email=pl.lit("zq.example"), wave=1), slot="1h"
    )
    workspace.analyze(jobs=1)
    own = [
        {"email", "wave"} & set(workspace.table("tweets", **options).columns)
        for options in ({}, {"pseudonyms": True}, {"pseudonyms": True, "keep": "Wave"})
    ]
    assert own == [{"email", "wave"}, set(), {"wave"}]
    assert "zq.example" not in workspace.report(tweets=True).read_text(encoding="utf-8")
