from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topictide import TopictideError
from topictide.readers.times import parse_time, parse_times


def parsed(value, tz="UTC", order=None):
    time = parse_times(pl.Series([value]), tz, order)[0]
    return time and time.isoformat().removesuffix("+00:00")


@pytest.mark.parametrize(
    "value",
    [
        "2018-07-31T23:48:00Z",
        "2018-08-01T08:48:00.000000000+09:00",
        "2018-07-31 16:48:00 -0700",
        "2018-07-31 23:48:00+00",
        "2018-08-01 08:48:00 JST",
        "Tue Jul 31 23:48:00 +0000 2018",
        "Tue Jul 31 16:48:00 PDT 2018",
        "Tue, 31 Jul 2018 23:48:00 GMT",
        "Wed Aug 01 2018 08:48:00 GMT+0900 (Japan Standard Time)",
        "July 31st, 2018 at 11:48PM",
        "11:48 PM - 31 Jul 2018",
        "Jul 31, 2018 · 11:48 PM UTC",
        "31 de julio de 2018 23:48",
        "mardi 31 juillet 2018 à 23h48",
        "Dienstag, 31. Juli 2018 um 23.48 Uhr",
        "terça-feira, 31 de julho de 2018 às 23:48",
        "31 июля 2018 г. в 23:48",
        "31 Temmuz 2018 Salı 23:48",
        "Selasa, 31 Juli 2018 23.48",
        "31 يوليو 2018 23:48",
        "2018년 7월 31일 오후 11시 48분",
        "2018年7月31日 星期二 下午11:48",
        "7:48 PM ET Tue, 31 July 2018",
        "31-07-2018 23.48",
        "Di. 31.07.18 23.48",
        "23.48 31.07.18",
        "2018-08-01T01:48:00+02:00[Europe/Paris]",
        "2018/07/31 23:48",
        "2018/7/31 11:48:00 p.m.",
        "31.07.2018 23:48",
        "7/31/18 23:48",
        "2018年7月31日(火) 23時48分",
        "２０１８年７月３１日 午後11:48",
        "20180731T234800Z",
        "201807312348",
        "1533080880",
        "1533080880.0",
        "1533080880000",
        "1.53308088000e+12",
        "1533080880000000",
        "1533080880000000000",
        "43312.99166666667",
    ],
)
def test_spellings_of_one_moment(value):
    assert parsed(value) == "2018-07-31T23:48:00"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("18-Jul-20", "2020-07-18T00:00:00"),
        ("1790-01-08", "1790-01-08T00:00:00"),
        ("January 8, 1790", "1790-01-08T00:00:00"),
        ("-5679590400", "1790-01-08T00:00:00"),
        ("2018-07-31 12:05 am", "2018-07-31T00:05:00"),
        ("2018-07-31 24:00", "2018-08-01T00:00:00"),
        ("2016-12-31T23:59:60Z", "2016-12-31T23:59:59"),
    ],
)
def test_other_times(value, expected):
    assert parsed(value) == expected


@pytest.mark.parametrize(
    "value",
    [
        "Jul-20",
        "2018",
        "2018-07",
        "23:48",
        "2018-02-30",
        "1.53308E+12",
        "17",
        "01/02/2018",
        "2018-07-31 10:00 CST",
        "0001-01-01",
        "2 days ago",
        "juillet 2018",
        "31 juillet",
        "31 July 2018 10:00 IST",
        "31 July 2018 teatime",
    ],
)
def test_what_is_not_a_whole_time_is_not_guessed(value):
    assert parsed(value) is None


def test_the_zone_applies_only_to_times_without_one():
    assert parsed("2018-07-31 09:00:00", "Asia/Tokyo") == "2018-07-31T00:00:00"
    assert parsed("2018-07-31 09:00:00Z", "Asia/Tokyo") == "2018-07-31T09:00:00"
    assert parsed("1533080880", "Asia/Tokyo") == "2018-07-31T23:48:00"
    assert parsed("2018-07-31 10:00 CST", "Asia/Shanghai") == "2018-07-31T02:00:00"


def test_daylight_saving():
    assert parsed("2021-11-07 01:30:00", "America/New_York") == "2021-11-07T05:30:00"
    assert parsed("2021-11-07 01:30:00 EST", "America/New_York") == "2021-11-07T06:30:00"
    assert parsed("2021-03-14 02:30:00", "America/New_York") == "2021-03-14T07:30:00"


zones = st.sampled_from(["UTC", "Asia/Tokyo", "America/New_York", "Europe/Madrid", "Australia/Lord_Howe"])
moments = st.datetimes(datetime(1700, 1, 1), datetime(2099, 1, 1)).map(
    lambda time: time.replace(microsecond=0)
)
LOCAL = [
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%dT%H:%M:%S.000",
    "%Y/%m/%d %I:%M:%S %p",
    "%d %B %Y %H:%M:%S",
    "%d/%m/%Y %H:%M:%S",
]
ZONED = ["%Y-%m-%dT%H:%M:%S%z", "%a %b %d %H:%M:%S %z %Y", "%a, %d %b %Y %H:%M:%S %z"]


@given(st.lists(st.tuples(moments, st.sampled_from(LOCAL + ZONED), st.integers(-48, 56)), min_size=1), zones)
def test_a_column_of_mixed_spellings_is_read_back(written, tz):
    times = [
        time.replace(
            tzinfo=timezone(timedelta(minutes=15 * quarters)) if pattern in ZONED else ZoneInfo(tz), fold=0
        )
        for time, pattern, quarters in written
    ]
    values = [time.strftime(pattern) for time, (_, pattern, _) in zip(times, written, strict=True)]
    assert parse_times(pl.Series(values), tz, "dmy").to_list() == [time.astimezone(UTC) for time in times]


near_times = st.from_regex(
    r"20[0-3][0-9]-[01][0-9]-[0-3][0-9][T ][0-2][0-9]:[0-6][0-9]:[0-6][0-9]"
    r"(\.[0-9]{1,8})?(Z|[+-][01][0-9]:?[03]0)?|1[0-9]{9,12}",
    fullmatch=True,
)


@given(st.lists(near_times | st.text("0123456789-/:. TZ+ampJul年e²٣", max_size=25), min_size=1), zones)
def test_a_column_is_read_as_its_values_are_one_by_one(values, tz):
    expected = [parse_time(value, ZoneInfo(tz), None) for value in values]
    assert parse_times(pl.Series(values), tz, None).to_list() == expected


def dated(*dates):
    return "date,text\n" + "".join(f"{date},Fog\n" for date in dates)


@pytest.mark.parametrize(("last", "first"), [("13/02/2020", "2020-02-01"), ("02/13/2020", "2020-01-02")])
def test_the_last_row_of_a_large_file_settles_day_and_month(read, last, first):
    assert read(dated(*["01/02/2020"] * 30_000, last)).times[0] == f"{first}T00:00:00"
    assert read(dated(*["01/02/2020"] * 20, last), tiny_pieces=True).times[0] == f"{first}T00:00:00"


@pytest.mark.parametrize(
    "dates",
    [("01/02/2020", "03/02/2020"), ("13/02/2020", "02/13/2020"), ("18/07/20", "18/07/21", "18/07/22")],
)
def test_an_unsettled_order_is_asked_for(read, dates):
    with pytest.raises(TopictideError, match="--date-order"):
        read(dated(*dates))


def test_the_user_may_state_the_order(read):
    orders = {"dmy": "2003-02-01", "mdy": "2003-01-02", "ymd": "2001-02-03"}
    for order, expected in orders.items():
        assert read(dated("01/02/03"), date_order=order).times == [f"{expected}T00:00:00"]
    assert read(dated("13/02/2020", "02/13/2020"), date_order="dmy").counts == (1, 1, 0)


@pytest.mark.parametrize("clock", ["23:48", "11:48:00 PM", "2018-07-31 23:48", "1533080880"])
def test_a_time_column_beside_a_date_column(read, clock):
    assert read(f"date,time,text\n2018-07-31,{clock},Fog\n").times == ["2018-07-31T23:48:00"]


def test_a_year_column_dates_documents(read):
    assert read("year,speech\n1790,Fellow citizens\n").times == ["1790-01-01T00:00:00"]


@pytest.mark.parametrize(
    ("header", "cells", "time"),
    [
        ("Year,Month", "2016,9", "2016-09-01T00:00:00"),
        ("day,month,year", "8.0,9.0,2016.0", "2016-09-08T00:00:00"),
        ("year,month,day", "2016,Sep,8", "2016-09-08T00:00:00"),
        ("year,month,day", "2016,September,", "2016-09-01T00:00:00"),
        ("hour,month,day,year", "7,9,28,2016", "2016-09-28T07:00:00"),
        ("year,month,day,hour,minute,second", "2016,9,28,23,5,9", "2016-09-28T23:05:09"),
        ("year,day", "2016,Monday", "2016-01-01T00:00:00"),
        ("date,year,month", "2016-09-28,2016,9", "2016-09-28T00:00:00"),
    ],
)
def test_a_time_may_be_spread_over_columns(read, header, cells, time):
    assert read(f"{header},text\n{cells},Fog\n").times == [time]


def test_a_named_year_takes_its_month_day_and_clock(read):
    found = read("year,month,day,time,text\n2016,9,28,11:05 PM,Fog\n", time="year")
    assert found.times == ["2016-09-28T23:05:00"]
