from datetime import UTC, datetime

import polars as pl
import pytest

from topictide import TopictideError
from topictide.readers.series import read_series


def read(tmp_path, text, **options):
    (path := tmp_path / "series.csv").write_text(text, encoding="utf-8")
    return read_series(path, **options)


@pytest.mark.parametrize(
    "text",
    [
        "time,a\n1,1500\n2,\n3,2.5\n",
        "\ufeffa;Year\r\n2,5;3\r\n1500;1\r\nNA;2\r\n\r\n",
        ',t,note,a\n0,1,x,"1,500"\n1,2,y\n2,3,z,2.5\n',
        "Flow of the river,\n\ntime,a\n1,１５００\n2,#DIV/0!\n3,2.5\n",
        "step\ta\n1\t1.5e3\n2\tNaN\n3\t2.5",
    ],
)
def test_plain_numbers(tmp_path, text):
    assert read(tmp_path, text).to_dict(as_series=False) == {"time": [1, 2, 3], "a": [1500, None, 2.5]}


@pytest.mark.parametrize(
    "times",
    ["1978-04 1978-05", "1978Q2 1978Q3", "4/1/78 4/13/78", "19780401 19780402", "01.04.1978 13.04.1978"],
)
def test_dates(tmp_path, times):
    rows = "".join(f"{time},1\n" for time in times.split())
    assert read(tmp_path, f"date,a\n{rows}")["time"][0] == datetime(1978, 4, 1, tzinfo=UTC)


def test_frames_and_named_columns():
    frame = pl.DataFrame({"a": [1, 2], "b": [3, 4], "on": [datetime(2020, 1, 2), datetime(2020, 1, 1)]})
    series = read_series(frame, time="on", columns=["b"], tz="Asia/Tokyo")
    assert series.row(0) == (datetime(2019, 12, 31, 15, tzinfo=UTC), 4.0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("time,a\n", "no rows"),
        ("1,2\n3,4\n", "no header"),
        ("time\n1\n2\n", "column of numbers"),
        ("time,a\n1,2\n2,3\n3,oops\n", "'oops'"),
        ("time,a\n2020-01-01,2\nsoon,3\n", "'soon'"),
        ("time,a,a\n1,2,3\n", "two columns"),
        ("time,a\n1,2,3\n", "more fields"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(TopictideError, match=message):
        read(tmp_path, text)
