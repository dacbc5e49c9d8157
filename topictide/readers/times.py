"""Read times in the spellings that platforms, spreadsheets and people use.

`parse_time` reads any one value. `parse_times` reads the commonest spellings a column at a time, and leaves
the rest to it.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from zoneinfo import ZoneInfo

import polars as pl

from graphstore.schema.tables import TIME
from topictide.readers.options import DateOrder

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EXCEL_DAY_ZERO = datetime(1899, 12, 30)
_FIRST_YEAR, _LAST_YEAR = 1000, 2199

_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
_MONTHS = {"sept": 9} | {
    spelling: number
    for names in _MONTH_NAMES
    for number, name in enumerate(names.split(), 1)
    for spelling in (name, name[:3])
}
# Hours east of UTC. CST, IST and BST each name several zones, so only --tz can explain them.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "jst": 9, "kst": 9, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3}
_ZONES |= {
    "est": -5,
    "edt": -4,
    "cdt": -5,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
    "aest": 10,
    "aedt": 11,
}

_CLOCK = re.compile(
    r"(?:(?<=\d)t|(?<![\d:]))(?P<hour>\d{1,2}):(?P<minute>\d\d?)(?::(?P<second>\d\d?)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\b\.?)?"
    r" ?(?:(?:utc|gmt)? ?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?![\d/-]))?"
)
_FILLER = re.compile(
    r"\(.*\)|\[.*\]|(?<=\d)(?:st|nd|rd|th)\b|\b(?:at|of|de)\b"
    r"|\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b|[月火水木金土日]曜日?"
)
_JAPANESE = str.maketrans({"年": "-", "月": "-", "日": " ", "時": ":", "分": ":", "秒": " ", "−": "-"})
_NUMBER = re.compile(r"(-?\d{1,19}(?:\.\d+)?)|(\d\.\d{9,}e\+?\d\d?)")
_COMPACT = re.compile(r"(1[5-9]\d\d|20\d\d)(\d\d)(\d\d)(?:[t _]?(\d\d)(\d\d)(\d\d)?(z|[+-]\d{4})?)?")

NUMERIC_DATE = r"(?:^|[^\d:/.-])(\d{1,2})[/. -](\d{1,2})[/. -](\d{4}|\d\d)(?:$|[^\d:/.-])"
"""A date whose numbers do not say which of them is the day."""


def parse_time(value: str, zone: tzinfo, order: DateOrder | None) -> datetime | None:
    """Return the time in UTC, or None if the value does not spell a whole date.

    A clock time that daylight saving repeats is the earlier one; one that it skips counts on from before.
    """
    if len(value) > 100:
        return None
    text = " ".join(unicodedata.normalize("NFKC", value).lower().split()).strip("'\"=")
    with suppress(ValueError, OverflowError):  # numbers that make no date, such as 31 February
        if compact := _COMPACT.fullmatch(text):
            year, month, day, hour, minute, second, offset = compact.groups("")
            text = f"{year}-{month}-{day} {hour or 0}:{minute or 0}:{second or 0} {offset}"
        time = _counted(text) if _NUMBER.fullmatch(text) else _spelt(text, zone, order)
        if time and _FIRST_YEAR <= time.year <= _LAST_YEAR:
            return (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(UTC)
    return None


def looks_like_time(value: str) -> bool:
    return not value.strip().isdigit() and any(parse_time(value, UTC, order) for order in ("dmy", "mdy"))


def _counted(text: str) -> datetime | None:
    """Read Excel's days or an epoch's seconds or their thousandths, which differ in size."""
    number = Decimal(text)
    if 30_000 <= number < 60_000:
        return _EXCEL_DAY_ZERO + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 10**3, 10**6, 10**9):
        if 10**8 <= abs(number) / per_second < 10**11:
            return _EPOCH + timedelta(microseconds=int(number * 10**6 / per_second))
    return None


def _spelt(text: str, zone: tzinfo, order: DateOrder | None) -> datetime | None:
    text = _FILLER.sub(" ", text)
    if not text.isascii():
        text = re.sub(r":(?!\d)", " ", text.translate(_JAPANESE))
        text = re.sub(r"午([前後]) ?([\d:]+)", lambda at: f" {at[2]} {'am' if at[1] == '前' else 'pm'}", text)
    hour = minute = second = microsecond = 0
    stated: tzinfo | None = None
    if clock := _CLOCK.search(text):
        text = f"{text[: clock.start()]} {text[clock.end() :]}"
        hour, minute, second = int(clock["hour"]), int(clock["minute"]), int(clock["second"] or 0)
        microsecond = int((clock["fraction"] or "").ljust(6, "0")[:6])
        if clock["half"] and hour <= 12:
            hour = hour % 12 + 12 * (clock["half"] == "p")
        if clock["sign"]:
            offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
            stated = timezone(-offset if clock["sign"] == "-" else offset)

    parts = re.findall(r"\d+|[^\W\d_]+", text)
    zone_names = [part for part in parts if not part.isdigit() and part not in _MONTHS]
    date = _date([part for part in parts if part not in zone_names], order)
    if date is None or len(zone_names) > 1:
        return None
    midnight_after = (hour, minute, second) == (24, 0, 0)
    time = datetime(*date, 0 if midnight_after else hour, minute, 59 if second == 60 else second, microsecond)
    time += timedelta(days=midnight_after)
    for name in zone_names:
        folds = (time.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
        if not stated and (local := next((one for one in folds if one.tzname() == name.upper()), None)):
            return local
        if not stated and name not in _ZONES:
            return None
        stated = stated or timezone(timedelta(hours=_ZONES[name]))
    return time.replace(tzinfo=stated)


def _date(parts: list[str], order: DateOrder | None) -> tuple[int, int, int] | None:
    numbers = [part for part in parts if part.isdigit()]
    if len(parts) != 3 or len(numbers) < 2:
        return None
    if len(numbers) == 2:
        month = next(_MONTHS[part] for part in parts if part in _MONTHS)
        year, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
    elif len(numbers[0]) == 4 or order == "ymd":
        year, month, day = numbers[0], int(numbers[1]), numbers[2]
    else:
        first, second = int(numbers[0]), int(numbers[1])
        if order is None and first != second and max(first, second) <= 12:
            return None
        day_first = order == "dmy" if order else first > 12
        year, month, day = numbers[2], second if day_first else first, numbers[0 if day_first else 1]
    if len(year) not in (2, 4):
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900  # as POSIX does
    return century + int(year), month, int(day)


def _common_spellings(tz: str) -> dict[str, pl.Expr]:
    value = pl.col("value")
    day, clock = r"20\d\d-\d\d-\d\d", r"\d\d:\d\d:[0-5]\d(\.\d{1,6})?"
    offset = r"[+-](0\d|1[0-4]):?[0-5]\d"
    iso = value.str.replace(" ", "T", literal=True)

    def read(text: pl.Expr, pattern: str) -> pl.Expr:
        return text.str.to_datetime(pattern, time_unit="us", strict=False)

    def local(time: pl.Expr) -> pl.Expr:
        return time.dt.replace_time_zone(tz, ambiguous="earliest", non_existent="null")

    return {
        r"\w{3} \w{3} \d\d \d\d:\d\d:[0-5]\d \+0000 20\d\d": read(
            value.str.slice(4), "%b %d %H:%M:%S +0000 %Y"
        ).dt.replace_time_zone("UTC"),
        rf"{day}[T ]{clock}Z": read(iso, "%Y-%m-%dT%H:%M:%S%.fZ").dt.replace_time_zone("UTC"),
        rf"{day}[T ]{clock}{offset}": read(iso, "%Y-%m-%dT%H:%M:%S%.f%z"),
        rf"{day}[T ]{clock}": local(read(iso, "%Y-%m-%dT%H:%M:%S%.f")),
        r"1\d{9}": (value.cast(pl.Int64, strict=False) * 10**6).cast(TIME),
        r"1\d{12}": (value.cast(pl.Int64, strict=False) * 10**3).cast(TIME),
    }


def parse_times(values: pl.Series, tz: str, order: DateOrder | None) -> pl.Series:
    """Return each value's time in UTC, or null."""
    times = pl.Series("time", dtype=TIME).extend_constant(None, len(values))
    left = values.to_frame("value").with_row_index().drop_nulls()
    for pattern, reading in _common_spellings(tz).items():
        if left.is_empty():
            break
        fits = left["value"].str.contains(f"(?-u)^{pattern}$")
        if fits.any():
            read = left.filter(fits).select("index", time=reading.dt.convert_time_zone("UTC"))
            if read["time"].count() == len(values):
                return read["time"]
            times.scatter(read["index"], read["time"])
            left = left.filter(times.gather(left["index"]).is_null())
    if not left.is_empty():
        zone, distinct = ZoneInfo(tz), left["value"].unique()
        parsed = pl.Series([parse_time(value, zone, order) for value in distinct], dtype=TIME)
        times.scatter(left["index"], left["value"].replace_strict(distinct, parsed, return_dtype=TIME))
    return times
