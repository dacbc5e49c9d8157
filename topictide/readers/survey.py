"""Settle what one value cannot: the order of day and month, and whether ids were rounded.

Both come from counts over the whole file, so they do not depend on where it is cut.
"""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date

import polars as pl

from topictide.core.errors import TopictideError
from topictide.readers import ids
from topictide.readers.options import DateOrder
from topictide.readers.times import NUMERIC_DATE


@dataclass(frozen=True)
class Settled:
    date_order: DateOrder | None = None
    zeros: int | None = None
    """How many final zeros mark a long id as rounded; None if the file's ids are exact."""
    notes: tuple[str, ...] = ()
    on_trust: bool = False
    """The start of the file was plain, and the rest is taken to be so until the pieces' own surveys are in."""


@dataclass
class Survey:
    dates: dict[tuple[int, int, str], str] = field(default_factory=dict)
    """Each date written in numbers alone, with a value that holds it."""
    long_ids: Counter[int] = field(default_factory=Counter)
    """How many long ids end in at least so many zeros."""

    @classmethod
    def of(cls, posts: pl.DataFrame) -> "Survey":
        survey = cls()
        long_ids = ids.tweet_ids(posts["id"].filter(~posts["from_platform"]))
        long_ids = long_ids.filter(long_ids.str.contains(ids.LONG_ID))
        survey.long_ids.update({zeros: int(long_ids.str.ends_with("0" * zeros).sum()) for zeros in (0, 2, 3)})
        survey.add_times(posts["time"])
        return survey

    def add(self, later: "Survey") -> None:
        self.dates = self.dates | later.dates | self.dates
        self.long_ids.update(later.long_ids)

    def add_times(self, times: pl.Series) -> None:
        # A dotted clock after a date that starts with its year is no date.
        times = times.filter(
            times.str.contains(NUMERIC_DATE) & ~times.str.contains(r"^\W*\d{4}|[^\W\d]{3}.*\d{4}\b.*\d\.\d")
        )
        dates = times.str.extract_groups(NUMERIC_DATE).struct.unnest().with_columns(times)
        for first, second, third, value in dates.unique(
            ["1", "2", "3"], keep="first", maintain_order=True
        ).rows():
            self.dates.setdefault((int(first), int(second), third), value.strip())

    @property
    def is_needed(self) -> bool:
        return bool(self.dates or self.long_ids[0])

    @property
    def is_plain(self) -> bool:
        return not self.dates and self._zeros() is None

    def settle(self, name: str, date_order: DateOrder | None) -> Settled:
        return Settled(date_order or self._date_order(name), self._zeros())

    def _zeros(self) -> int | None:
        # Excel keeps 15 digits and JavaScript about 17. A true Twitter id is often a multiple of 4,096, so it
        # ends in k zeros up to once in 5^k times.
        total = self.long_ids[0]
        for zeros in (2, 3):
            if self.long_ids[zeros] > 2 * total / 5**zeros + 8 or 0 < self.long_ids[zeros] == total:
                return zeros
        return None

    def _may_start_with_year(self) -> bool:
        """18/07/31 is also a valid 18 July, but then the years lie ahead, or vary more than the days."""
        if not all(len(third) == 2 and second <= 12 and int(third) <= 31 for _, second, third in self.dates):
            return False
        firsts, thirds = {first for first, _, _ in self.dates}, {int(third) for _, _, third in self.dates}
        return len(thirds) > len(firsts) or max(thirds, default=0) > date.today().year % 100

    def _date_order(self, name: str) -> DateOrder | None:
        if self._may_start_with_year():
            raise TopictideError(
                f"{name} has dates such as {next(iter(self.dates.values()))!r}, which may start with the "
                "year.\nSay which with --date-order ymd, dmy or mdy."
            )
        day_first = [value for (first, second, _), value in self.dates.items() if second <= 12 < first <= 31]
        month_first = [
            value for (first, second, _), value in self.dates.items() if first <= 12 < second <= 31
        ]
        if day_first and month_first:
            raise TopictideError(
                f"{name} has dates with the day first, such as {day_first[0]!r}, and with the month first, "
                f"such as {month_first[0]!r}.\nCorrect them, or reject one kind with --date-order dmy or mdy."
            )
        if day_first or month_first:
            return "dmy" if day_first else "mdy"
        for (first, second, _), value in self.dates.items():
            if first != second and 0 < min(first, second) <= max(first, second) <= 12:
                raise TopictideError(
                    f"{name} has dates such as {value!r}, and none that shows whether the day or the month "
                    "comes first.\nSay which with --date-order dmy or --date-order mdy."
                )
        return None
