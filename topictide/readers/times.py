"""Read times in the spellings that platforms, spreadsheets and people use.

`parse_time` reads any one value. `parse_times` reads the commonest spellings a column at a time, and leaves
the rest to it. Clocks, zones and numbers are read here, and the words of other languages by dateparser.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from graphstore.schema.tables import TIME
from topictide.readers.options import DateOrder

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EXCEL_DAY_ZERO = datetime(1899, 12, 30)
_FIRST_YEAR, _LAST_YEAR = 1000, 2199

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {"sept": 9} | {
    spelling: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for spelling in (name, name[:3])
}
_LANGUAGES = "en es pt fr de it nl sv da nb fi pl cs ro hu el tr ru uk ar he hi id vi th ja ko zh"
# Hours east of UTC. CST, IST and BST each name several zones, so only --tz can explain them.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "jst": 9, "kst": 9, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3}
_ZONES |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_ZONES |= {"aest": 10, "aedt": 11, "mez": 1, "mesz": 2, "wib": 7, "brt": -3, "sgt": 8, "hkt": 8}
_REGIONS = {
    "et": "America/New_York",
    "ct": "America/Chicago",
    "mt": "America/Denver",
    "pt": "America/Los_Angeles",
}
_REGION = re.compile(r"[ \[]([A-Z][a-z]+(?:/[A-Z][\w+-]+)+)\]?$")

# Clocks without a colon: 10h30, 10 pm, and 10.30 before or after a whole date.
_HOUR = re.compile(r"(?<![\w.])(\d\d?)(?: ?(?:h|uhr) ?(\d\d)?(?:min)?\b|(?= ?[ap]\.?m\b))")
_DOTTED = re.compile(r"(?<=[ t])(\d\d?)\.(\d\d)(?:\.(\d\d))?(?![\d.]| \d\d?\.\d)|^(\d\d?)\.(\d\d)(?=,? )")
_CLOCK = re.compile(
    r"(?:(?<=\d)t|(?<![\d:]))(?P<hour>\d{1,2}):(?P<minute>\d\d?)(?::(?P<second>\d\d?)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\b\.?)?"
    r" ?(?:(?:utc|gmt)? ?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?![\d/-]))?"
)
_FILLER = re.compile(
    r"\(.*\)|\[.*\]|(?<=\d)(?:st|nd|rd|th)\b|\b(?:at|of|uhr|um|a las?|às?|alle|om|kl|klo|в)\b|(?<=\d\d:\d\d) ?h\b"
    r"|\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b|[月火水木金土日]曜日?|(?:星期|周).|.요일"
)
_EAST_ASIAN = str.maketrans("年년月월日일秒초時时点시分분−", "----    ::::::-")
_HALF_DAY = re.compile(r"(?:(午前|上午|오전)|午後|下午|晚上|오후) ?([\d:]+)")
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
    if region := _REGION.search(value):
        try:
            value, zone = value[: region.start()], ZoneInfo(region[1])
        except (KeyError, ValueError, OSError):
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
    if ":" not in text:
        text = _HOUR.sub(lambda at: f"{at[1]}:{at[2] or '00'}", text, count=1)
    if ":" not in text and len(re.findall(r"\d+", text)) > 3:
        text = _DOTTED.sub(lambda at: ":".join(filter(None, at.groups())), text, count=1)
    text = _FILLER.sub(" ", text)
    if not text.isascii():
        text = re.sub(r"(?<=[時时点시분分]) (?=\d)", "", re.sub(r"(\d[時时点시])(?! ?\d)", r"\g<1>0", text))
        text = re.sub(r":(?!\d)", " ", text.translate(_EAST_ASIAN))
        text = _HALF_DAY.sub(lambda at: f" {at[2]} {'am' if at[1] else 'pm'}", text)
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

    parts = re.findall(r"\d+|[^\d\s!-@\[-`·]+(?:-feira)?", text)
    is_zone = {*_ZONES, *_REGIONS, *_local_names(zone)}.__contains__ if clock else _ZONES.__contains__
    zone_names, parts = list(filter(is_zone, parts)), [part for part in parts if not is_zone(part)]
    if (
        len(parts) == 4
        and not parts[0].isdigit()
        and all(map(str.isdigit, parts[1:]))
        and parts[0] not in _MONTHS
    ):
        parts = parts[1:]  # a weekday, in any language
    in_english = all(part.isdigit() or part in _MONTHS for part in parts)
    date = _date(parts, order) if in_english else _worded(" ".join(parts))
    if date is None or len(zone_names) > 1:
        return None
    midnight_after = (hour, minute, second) == (24, 0, 0)
    time = datetime(*date, 0 if midnight_after else hour, minute, 59 if second == 60 else second, microsecond)
    time += timedelta(days=midnight_after)
    for name in zone_names:
        folds = (time.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
        if not stated and (local := next((one for one in folds if one.tzname() == name.upper()), None)):
            return local
        if not stated and name in _REGIONS:
            return time.replace(tzinfo=ZoneInfo(_REGIONS[name]))
        if not stated and name not in _ZONES:
            return None
        stated = stated or timezone(timedelta(hours=_ZONES[name]))
    return time.replace(tzinfo=stated)


@cache
def _local_names(zone: tzinfo) -> set[str]:
    return {(datetime(2020, month, 1, tzinfo=zone).tzname() or "").lower() for month in (1, 7)} - {""}


@cache
def _dateparser() -> Any:
    from dateparser.date import DateDataParser  # a third of a second, and few files need it

    return DateDataParser(_LANGUAGES.split(), settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})


@lru_cache(maxsize=2**16)
def _worded(text: str) -> tuple[int, int, int] | None:
    """Read a day with words in it. Clocks are left out, so a column has few of these to read."""
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    found = (
        _dateparser().get_date_data(text).date_obj if len(numbers) == 2 and len(text.split()) <= 7 else None
    )
    # The library also reads zones and "2 days ago", and may fill a gap from today's date.
    if (
        not found
        or found.tzinfo
        or sorted(numbers) not in (sorted([found.day, year]) for year in (found.year, found.year % 100))
    ):
        return None
    return _full_year(max(numbers) if max(numbers) > 99 else found.year % 100), found.month, found.day


def _full_year(year: int) -> int:
    """Give two digits their century. Posts are not from the future."""
    return year if year > 99 else 2000 + year - 100 * (2000 + year > datetime.now(UTC).year)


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
    return (
        (_full_year(int(year)), month, int(day))
        if len(year) in (2, 4) and not year.startswith("00", 0, len(year) - 2)
        else None
    )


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
        rf"{day}[T ]{clock} ?{offset}": read(
            iso.str.replace(" ", "", literal=True), "%Y-%m-%dT%H:%M:%S%.f%z"
        ),
        rf"{day}[T ]{clock} UTC": read(iso, "%Y-%m-%dT%H:%M:%S%.f UTC").dt.replace_time_zone("UTC"),
        rf"{day}[T ]{clock}": local(read(iso, "%Y-%m-%dT%H:%M:%S%.f")),
        r"1\d{9}": (value.cast(pl.Int64, strict=False) * 10**6).cast(TIME),
        r"1\d{15}": value.cast(pl.Int64, strict=False).cast(TIME),
        r"1\d{12}": (value.cast(pl.Int64, strict=False) * 10**3).cast(TIME),
    }


def parse_times(values: pl.Series, tz: str, order: DateOrder | None) -> pl.Series:
    """Return each value's time in UTC, or null."""
    times = pl.Series("time", dtype=TIME).extend_constant(None, len(values))
    if not values.count():
        return times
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
