import bz2
import gzip
import io
import json
import lzma
import subprocess
import sys
import zipfile
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter

from topictide import TopictideError
from topictide.readers import expand

CSV = b"id,time,author,text\n1024441550000000123,2020-01-02 03:04:05,ann,Fog at sea\n"
FRAME = pl.DataFrame(
    {
        "id": [1024441550000000123],
        "time": [datetime(2020, 1, 2, 3, 4, 5)],
        "author": ["ann"],
        "text": ["Fog at sea"],
    }
)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def parquet(frame):
    frame.write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


PACKERS = {
    "plain": bytes,
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
    "zip": lambda content: zipped({"posts.csv.gz": gzip.compress(content)}),
}


@pytest.mark.parametrize("packer", PACKERS)
@pytest.mark.parametrize("content", [CSV, parquet(FRAME)], ids=["csv", "parquet"])
def test_compressed_files_and_standard_input(read, monkeypatch, packer, content):
    packed, expected = PACKERS[packer](content), read(CSV).tweets
    assert read(packed).tweets.equals(expected)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(packed)))
    assert read("-").tweets.equals(expected)


@pytest.mark.parametrize("packer", ["gz", "bz2", "xz", "zst"])
def test_compressed_files_that_were_joined(read, packer):
    assert read(PACKERS[packer](CSV) * 2).counts == (2, 0, 0)


@pytest.mark.parametrize("packer", list(PACKERS)[1:])
def test_a_file_that_is_cut_short_says_so(read, packer):
    with pytest.raises(TopictideError, match="damaged or cut short"):
        read(PACKERS[packer](CSV * 50)[:-25])


def test_a_damaged_parquet_file(read):
    with pytest.raises(TopictideError, match="Parquet"):
        read(parquet(FRAME)[:-25])
    FRAME.write_parquet(buffer := io.BytesIO(), compression="uncompressed")
    with pytest.raises(TopictideError, match="Parquet"):
        read(buffer.getvalue().replace(b"Fog", b"F\xffg"))


def test_a_folder_or_zip_gives_only_its_data(tmp_path):
    wanted = {
        "a.csv": CSV,
        "ngrams-1-a": b"tide\t1900\t5\t2\n",
        "part-00000": b'{"text": 1}',
        "sub/b.JSONL.gz": b"",
        "table.txt": CSV,
    }
    others = [
        ".hidden.csv",
        ".git/c.json",
        "__MACOSX/a.csv",
        "~$a.xlsx",
        "work/topictide.toml",
        "work/out/d.csv",
    ]
    files = (
        wanted
        | dict.fromkeys(others, CSV)
        | dict.fromkeys(["README.txt", "LICENSE", "a.png", "app.js"], b"Words")
    )
    for name, content in files.items():
        (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    (tmp_path / "in.zip").write_bytes(zipped(files))
    assert [source.name for source in expand(tmp_path / "in")] == [
        str(tmp_path / "in" / name) for name in wanted
    ]
    assert [source.name for source in expand(tmp_path / "in.zip")] == [
        f"{tmp_path / 'in.zip'}/{name}" for name in wanted
    ]


def test_a_folder_that_is_itself_the_workspace_still_gives_its_data(tmp_path):
    for name in ("topictide.toml", "posts.csv", "rejected/posts.csv-0a1b2c.jsonl", "stopwords.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text('{"line":1,"reason":"there is no text"}' * ("/" in name))
    assert [source.name for source in expand(tmp_path)] == [str(tmp_path / "posts.csv")]


def test_a_personal_archive_gives_its_tweets_their_author(read, status):
    tweet = {name: value for name, value in status(1).items() if name != "user"}
    files = {
        "data/tweets.js": "window.YTD.tweets.part0 = " + json.dumps([{"tweet": tweet}]),
        "data/deleted-tweets.js": "window.YTD.deleted_tweets.part0 = " + json.dumps([{"tweet": tweet}]),
        "data/direct-messages.js": "window.YTD.direct_messages.part0 = []",
        "data/account.js": 'window.YTD.account.part0 = [{"account": {"username" : "ann", "accountId" : "7"}}]',
        "Your archive.html": "<html>",
    }
    assert read(zipped(files)).tweets.select("id", "author", "author_name").rows() == [("1", "7", "ann")]


def test_a_zip_of_many_files(read, status):
    files = {f"{number:03}.json": json.dumps(status(number), indent=1) for number in range(1, 120)}
    assert read(zipped(files))["id"] == [str(number) for number in range(1, 120)]


def test_a_folder_that_is_still_being_filled(tmp_path):
    assert expand(tmp_path, may_be_empty=True) == []
    (tmp_path / "a.zip").write_bytes(zipped({"a.csv": CSV})[:-25])
    (tmp_path / "b.csv").write_bytes(CSV)
    assert [source.name for source in expand(tmp_path, may_be_empty=True)] == [str(tmp_path / "b.csv")]
    with pytest.raises(TopictideError, match="cut short"):
        expand(tmp_path)


def test_what_cannot_be_a_source(tmp_path):
    for source, message in ((tmp_path / "no.csv", "does not exist"), (tmp_path, "holds no"), (17, "path")):
        with pytest.raises(TopictideError, match=message):
            expand([source])


def test_data_frames(read):
    expected = read(CSV).tweets
    pandas = FRAME.to_pandas()
    for frame in (FRAME, FRAME.lazy(), FRAME.to_arrow(), pandas, pandas.set_index("time")):
        assert read(frame).tweets.equals(expected)
    for orient in ("columns", "split", "records"):
        assert read(pandas.to_json(orient=orient, date_format="iso")).tweets.equals(expected)


def test_typed_columns(read):
    frame = pl.DataFrame(
        {
            "created_at": [datetime(2020, 1, 2, 9, tzinfo=ZoneInfo("Asia/Tokyo")), None],
            "day": [date(1790, 1, 8)] * 2,
            "id": [1.02444155e18] * 2,
            "user": [{"id": 7, "screen_name": "ann"}] * 2,
            "text": ["Fog\0bank", "Undated"],
            "tags": [["a", "b"], []],
        }
    )
    for source in (frame, parquet(frame)):
        found = read(source, tz="Europe/Madrid", keep=("tags",))
        assert found.times == ["2020-01-02T00:00:00"]
        assert found.tweets.select("author", "author_name", "text").row(0) == ("7~ann", "ann", "Fog bank")
        assert json.loads(found["kept"][0]) == {"tags": '["a","b"]'}
        assert found.rejected[0][:2] == (2, "there is no time")
        assert "rounded" in found.notes
    assert read(frame, time="day").times == ["1790-01-08T00:00:00"] * 2


def test_a_pandas_column_of_mixed_types(read):
    texts = pd.Series(["half \ud83d", 404, float("nan")], dtype=object)
    found = read(pd.DataFrame({"time": ["2020-01-02"] * 3, "text": texts}))
    assert (found["text"], found.counts) == (["half \ufffd", "404"], (2, 1, 0))


def test_a_workbook(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "posts.xlsx", {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        book.add_worksheet("Notes").write(0, 0, "Collected at the harbour")
        for name in ("January", "February"):
            sheet = book.add_worksheet(name)
            sheet.write(1, 1, "A title")
            sheet.write_row(3, 1, ["ID", "Date", "Time", "Text"])
            sheet.write_row(4, 1, [1.02444155e18, date(2020, 1, 2), datetime(2020, 1, 2, 3, 4).time(), name])
            sheet.write_row(6, 1, [2, "some day", None, "Undated"])
    found = read(tmp_path / "posts.xlsx")
    assert (found["text"], found.times) == (["January", "February"], ["2020-01-02T03:04:00"] * 2)
    assert [line for line, _, _ in found.rejected] == [7, 7]
    assert "'Notes' is skipped" in found.notes and "rounded" in found.notes


def test_the_options_load_no_heavy_library():
    check = "import sys; from topictide.readers import ReadOptions; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
