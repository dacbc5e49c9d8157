"""Find a table's time: its column, and those with its clock and zone."""

import re
from collections.abc import Callable, Collection
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from statistics import median_low

from topictide.readers import ids, names
from topictide.readers.hints import MissingColumnError, missing, option
from topictide.readers.layout import AFTER_YEAR, CLOCK
from topictide.readers.names import NAMES, key, words
from topictide.readers.sample import Sample
from topictide.readers.times import parse_time

_LONG_NUMBER = rf"\W*\d{{16,19}}\W*$|{ids.FLOAT}"
_NUMBER = r"[-+]?[\d.,]+([eE]\+?\d+)?$"
_SAME_MOMENT = timedelta(hours=38)  # a day without its clock, in the farthest zone
_SURELY_ZONES = "timezone tz utc_offset タイムゾーン 时区"


def time_roles(
    sample: Sample, given: str | None, taken: Collection[str], *, twitter: bool
) -> dict[str, list[str]]:
    """Return the columns of the time and its parts. If the user names a column of ids, it holds the time."""
    if given and sample.mostly(given, _LONG_NUMBER) and names.ID.search(words(given)):
        return {"time": [], "id": [given]}
    if not (times := [given] if given else _candidates(sample, taken)):
        return {}
    time, roles = times[0], {"time": times}
    if key(time) == "year":
        roles |= {part: sample.present(part) for part in takewhile(sample.present, AFTER_YEAR)}

    def part(what: str, columns: list[str], reads: Callable[[str], object], surely: str) -> list[str]:
        """A column that is surely this part must be read, unless the user has named the time."""
        certain = [name for name in sample.present(surely) if name != time]
        good = [name for name in columns if name != time and sample.mostly(name, reads)]
        bad = [name for name in certain if sample.values(name) and not sample.times(name)]
        if bad and not good and not given:
            raise MissingColumnError(
                f"has {sample.values(bad[0])[0][:40]!r} in its column {bad[0]!r}, which cannot be read as a "
                f"{what}.\nCorrect that column, or leave it out with {option('time', time)}."
            )
        return (good or [name for name in certain if not sample.values(name)])[:1]

    def is_zone(value: str) -> object:
        return not value.isdigit() and parse_time(f"2020-01-01 00:00 {value}", sample.zone, None)

    if sample.is_days(time) and "hour" not in roles:
        written = [name for name in sample.header if sample.mostly(name, r"\d\d?:\d\d")]
        clocks = [name for name in written if not re.search("duration|length|elapsed", words(name))]
        roles["clock"] = part(
            "time of day", sample.present(NAMES["clock"]) + clocks, _is_clock, NAMES["clock"]
        )
    # Beside Twitter's own `created_at`, a zone is that of the author's profile.
    if not sample.is_zoned(time) and not (twitter and key(time) == "createdat"):
        roles["zone"] = part("time zone", sample.present(NAMES["zone"]), is_zone, _SURELY_ZONES)
    return roles


def no_time(sample: Sample) -> str:
    """Say that no time was found. The account's own date is never suggested."""
    likely = [name for name in _dated(sample) if not names.ACCOUNT_TIME.search(words(name))]
    numbered = [name for name in sample.present(NAMES["id"]) if sample.mostly(name, _LONG_NUMBER)]
    message = missing("time", sample.header, likely)
    if numbered:
        message += f" If the posts are Twitter's, and only then, {option('time', numbered[0])} reads it from their ids."
    return message


def _is_clock(value: str) -> bool:
    """A whole time also gives a day its clock."""
    is_whole = re.search(r":|^1\d{9}", value) and parse_time(value, UTC, "dmy")
    return bool(re.match(CLOCK, value) or is_whole)


def _dated(sample: Sample) -> list[str]:
    """List the columns whose values are times. Ids and counts can pass for seconds since 1970."""

    def is_dated(name: str) -> bool:
        if not sample.mostly(name, _NUMBER):
            return True
        if names.ID.search(words(name)) or names.PERSON.search(words(name)):
            return False
        recent = all(2005 <= time.year <= datetime.now(UTC).year for time in sample.times(name).values())
        is_epoch = recent and sample.mostly(name, r"(\d{10}|\d{13})(\.\d+)?$")
        return is_epoch or bool(names.TIME.search(words(name)))

    return [name for name in sample.header if sample.times(name) and is_dated(name)]


def _candidates(sample: Sample, taken: Collection[str]) -> list[str]:
    """List the columns that hold the post's own time, the best first."""
    named = sample.present(NAMES["time"])
    foreign = (names.ACCOUNT_TIME, names.LATER, names.ELSEWHERE)
    dated = [name for name in named if sample.times(name)]
    dated += [
        name
        for name in _dated(sample)
        if name not in {*named, *taken} and not any(pattern.search(words(name)) for pattern in foreign)
    ]
    if not dated:
        return named
    if dated[0] not in named:
        dated = [name for name in dated if names.POSTING.search(words(name))] or dated
        if any(_gap(sample, dated[0], other) > _SAME_MOMENT for other in dated):
            raise MissingColumnError(
                f"has several columns that could be the time: {', '.join(dated)}.\n"
                f"Name one, as with {option('time', dated[0])}."
            )
    best = dated[0]
    for other in dated[1:]:
        best = other if _is_more_exact(sample, other, best) else best
    return [best, *(name for name in named if name != best and sample.times(name))]


def _is_more_exact(sample: Sample, one: str, other: str) -> bool:
    """Tell whether a column has another's moments with their time of day, or in UTC where those are local."""
    gap = _gap(sample, one, other)
    if gap > _SAME_MOMENT or sample.is_days(one):
        return False
    minutes = round(gap.total_seconds() / 60)
    in_utc = sample.is_zoned(one) or bool(re.search("utc|gmt", words(one)))
    return sample.is_days(other) or (
        in_utc and not sample.is_zoned(other) and minutes > 0 and minutes % 15 == 0
    )


def _gap(sample: Sample, one: str, other: str) -> timedelta:
    first, second = sample.times(one), sample.times(other)
    return median_low(
        [abs(first[row] - second[row]) for row in first.keys() & second.keys()] or [timedelta.max]
    )
