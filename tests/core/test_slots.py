from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from graphstore.schema.tables import TIME
from topictide import TopictideError
from topictide.core.slots import (
    LADDER,
    Calendar,
    choose_width,
    count_minutes,
    ladder_width,
    slot_id,
    slot_of_id,
)

ZONES = ["UTC", "Asia/Tokyo", "Europe/Madrid", "America/Sao_Paulo", "Asia/Kathmandu", "America/New_York"]
CLOCK_CHANGES = [
    datetime(2018, 3, 25, 1),
    datetime(2018, 10, 28, 1),
    datetime(2018, 11, 4, 3),
    datetime(2018, 2, 18, 2),
]
times = st.one_of(
    st.datetimes(datetime(1990, 1, 1), datetime(2035, 1, 1)),
    st.builds(
        lambda at, off: at + timedelta(minutes=off), st.sampled_from(CLOCK_CHANGES), st.integers(-1500, 1500)
    ),
).map(lambda time: time.replace(tzinfo=UTC))


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


@pytest.mark.parametrize("width", LADDER)
@given(st.sampled_from(ZONES), st.lists(times, min_size=1, max_size=30))
@example("Europe/Madrid", [utc(2018, 3, 25, 1)])
def test_slots_tile_time(width, tz, instants):
    calendar, instants = Calendar(width, tz), pl.Series(sorted(instants), dtype=TIME)
    slots = calendar.slots(instants)
    ends = calendar.ends(slots)
    assert (slots <= instants).all() and (instants < ends).all()
    assert slots.is_sorted()
    assert calendar.slots(slots).to_list() == slots.to_list()
    assert calendar.slots(ends - timedelta(microseconds=1)).to_list() == slots.to_list()


@pytest.mark.parametrize(
    ("width", "tz", "time", "start"),
    [
        ("30m", "UTC", utc(2011, 3, 11, 5, 46), utc(2011, 3, 11, 5, 30)),
        ("1d", "Asia/Tokyo", utc(2011, 3, 11, 15), utc(2011, 3, 11, 15)),
        ("1d", "Europe/Madrid", utc(2018, 10, 28, 22, 30), utc(2018, 10, 27, 22)),
        ("1h", "Europe/Madrid", utc(2018, 10, 28, 1, 30), utc(2018, 10, 28, 1)),
        ("1d", "America/Sao_Paulo", utc(2018, 11, 4, 12), utc(2018, 11, 4, 3)),
        ("1w", "UTC", utc(2020, 1, 1), utc(2019, 12, 30)),
        ("3mo", "UTC", utc(2020, 6, 30), utc(2020, 4, 1)),
        ("10y", "UTC", utc(1797, 1, 8), utc(1790, 1, 1)),
    ],
)
def test_slots_follow_the_local_calendar(width, tz, time, start):
    assert Calendar(width, tz).slot(time) == start == slot_of_id(slot_id(start))


@pytest.mark.parametrize(
    ("count", "step", "width"),
    [(20_000, timedelta(seconds=0.1), "1m"), (20_000, timedelta(minutes=2), "1d"), (500, timedelta(0), "1d")],
)
def test_the_width_suits_the_data(count, step, width):
    instants = pl.Series([utc(2020, 1, 1) + step * place for place in range(count)], dtype=TIME)
    assert choose_width(count_minutes(instants), "UTC") == width


def test_widths_and_times_as_users_type_them():
    assert [ladder_width(text) for text in ("30min", "24H", "1 w")] == ["30m", "1d", "1w"]
    tokyo = Calendar("1h", "Asia/Tokyo")
    assert tokyo.time("2011-03-11 14:46") == tokyo.time("2011-03-11T05:46Z") == tokyo.time("20110311T0546")
    assert tokyo.time("2011") == utc(2010, 12, 31, 15)
    with pytest.raises(TopictideError, match="30m"):
        ladder_width("7m")
    with pytest.raises(TopictideError, match="2011-03-11"):
        tokyo.time("yesterday")
