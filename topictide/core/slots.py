"""The ladder of slot widths, and which slot a time falls in."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import accumulate

import polars as pl

from graphstore.schema.tables import TIME
from topictide.core.errors import TopictideError
from topictide.core.zones import zone

UP_TO_AN_HOUR = ("1m", "2m", "5m", "10m", "15m", "30m", "1h")
LADDER = (*UP_TO_AN_HOUR, "2h", "3h", "6h", "12h", "1d", "1w", "1mo", "3mo", "1y", "5y", "10y")
_LEAST_FOR_OUTLIERS = 20
SPELLINGS = {"60m": "1h", "24h": "1d", "7d": "1w", "1q": "3mo", "12mo": "1y"}


def ladder_width(text: str) -> str:
    """Return the ladder's name for a width that a user typed."""
    width = re.sub(r"\s|(?<=m)in$", "", text.lower())
    width = SPELLINGS.get(width, width)
    if width not in LADDER:
        raise TopictideError(f"{text!r} is not a slot width.\nChoose one of {', '.join(LADDER)}.")
    return width


def slot_id(slot: datetime) -> str:
    """Name a slot by its start in UTC, as in 20110311T0530."""
    return f"{slot.year:04}{slot:%m%dT%H%M}"


def slot_of_id(id: str) -> datetime:
    try:
        return datetime.fromisoformat(f"{id}Z")
    except ValueError:
        raise TopictideError(f"{id!r} is not a slot.\nA slot's id looks like 20110311T0530.") from None


@dataclass(frozen=True)
class Calendar:
    """A workspace's slot width, and the zone in which its hours and days begin."""

    width: str
    tz: str = "UTC"

    def slots(self, times: pl.Series) -> pl.Series:
        """Return the start of each time's slot, in UTC."""
        if self.tz == "UTC":
            return times.dt.truncate(self.width).alias("slot")
        clock = times.dt.convert_time_zone(self.tz).dt.replace_time_zone(None)
        start = clock.dt.truncate(self.width)
        if self.width in UP_TO_AN_HOUR:
            # Stepping back from the time itself keeps apart the two hours that read alike in autumn.
            return (times - (clock - start)).alias("slot")
        starts, local = start.unique(), zone(self.tz)
        instants = pl.Series([naive.replace(tzinfo=local).astimezone(UTC) for naive in starts], dtype=TIME)
        return start.replace_strict(starts, instants).cast(TIME).alias("slot")

    def slot(self, time: datetime) -> datetime:
        return self.slots(pl.Series([time.astimezone(UTC)], dtype=TIME)).item()

    def ends(self, slots: pl.Series) -> pl.Series:
        """Return the start of the slot that follows each of these."""
        nominal = datetime(2001, 1, 1, tzinfo=UTC)
        length: timedelta = pl.Series([nominal]).dt.offset_by(self.width).item() - nominal
        # Slots vary in length with months and clock changes, so aim well inside the next one.
        ends = self.slots(slots + length * 1.6)
        # A clock change can halve a slot, and that aim then passes over the next one.
        for share in (1.1, 0.6) if self.tz != "UTC" and self.width.endswith("h") else ():
            nearer = self.slots(slots + length * share)
            ends = nearer.zip_with(nearer > slots, ends)
        return ends.alias("end")

    def time(self, value: str | datetime) -> datetime:
        """Read a time that a user gave: ISO 8601 or a slot's id. Without a zone it is in the workspace's."""
        if isinstance(value, str):
            text = value.strip()
            if re.fullmatch(r"\d{8}T\d{4}", text):
                return slot_of_id(text)
            try:
                value = datetime.fromisoformat(_full_date(text))
            except ValueError:
                raise TopictideError(
                    f"{text!r} is not a time.\nWrite it like 2011-03-11 or 2011-03-11T14:30."
                ) from None
        return value.replace(tzinfo=value.tzinfo or zone(self.tz)).astimezone(UTC)


@dataclass(frozen=True)
class Timescale:
    """A workspace's time, for figures, which read no store."""

    calendar: Calendar
    start: datetime
    end: datetime
    events: tuple[tuple[datetime, str], ...] = ()


def _full_date(text: str) -> str:
    """Let a year or a month stand for its first day."""
    return (text + "-01-01")[:10] if re.fullmatch(r"\d{4}(-\d\d)?", text) else text.replace("/", "-")


def count_minutes(times: pl.Series, so_far: pl.DataFrame | None = None) -> pl.DataFrame:
    """Count the `tweets` of each minute of `time`, on top of earlier counts. Every slot is whole minutes."""
    counts = times.dt.truncate("1m").alias("time").value_counts(name="tweets").cast({"tweets": pl.Int64})
    if so_far is None or counts.is_empty():
        return counts if so_far is None else so_far
    # Files are mostly in order, and then few of the earlier minutes need adding up again.
    met = so_far["time"].is_between(counts["time"].min(), counts["time"].max())
    return pl.concat([so_far.filter(~met), pl.concat([so_far.filter(met), counts]).group_by("time").sum()])


def without_outliers(sizes: Mapping[datetime, int]) -> dict[datetime, int]:
    """Drop the few tweets, counted by time, that lie far before or after all others, as a date of 1970 does.

    Few is one, or 1% on each side. Far is 20 times the span of the others, and at least 30 days.
    """
    times = sorted(sizes)
    totals = list(accumulate(sizes[time] for time in times))
    if not totals or totals[-1] < _LEAST_FOR_OUTLIERS:
        return dict(sizes)
    few = max(totals[-1] // 100, 1)
    first, last = bisect_right(totals, few), bisect_left(totals, totals[-1] - few)
    far = max((times[last] - times[first]) * 20, timedelta(days=30))
    while first > 0 and times[first] - times[first - 1] <= far:
        first -= 1
    while last + 1 < len(times) and times[last + 1] - times[last] <= far:
        last += 1
    return {time: sizes[time] for time in times[first : last + 1]}


def choose_width(minutes: pl.DataFrame, tz: str) -> str:
    """Choose the width for a corpus, given the `tweets` of each `time`.

    More tweets are spent partly on fuller slots and partly on more of them: the slot of the typical tweet
    should hold about 3·n^0.55, which is 500 of 10,000 tweets and 110,000 of 200 million.
    """
    wanted = 3 * int(minutes["tweets"].sum()) ** 0.55

    def misfit(width: str) -> tuple[float, int]:
        sizes = (
            minutes.group_by(Calendar(width, tz).slots(minutes["time"]))
            .agg(pl.sum("tweets"))["tweets"]
            .sort()
        )
        typical = sizes[sizes.cum_sum().search_sorted(int(sizes.sum()) // 2)]
        # Widths tie when times are coarse or few, and a day is then the plainest.
        return abs(math.log(typical / wanted)), abs(LADDER.index(width) - LADDER.index("1d"))

    return min(LADDER, key=misfit)
