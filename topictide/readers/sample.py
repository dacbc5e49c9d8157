"""What the first rows of a table show about each of its columns."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cache
from statistics import fmean
from zoneinfo import ZoneInfo

from topictide.readers import names
from topictide.readers.ids import MISSING
from topictide.readers.options import ReadOptions
from topictide.readers.times import parse_time

SAMPLE_ROWS = 100
_TESTED_ROWS = 20
_DATED = re.compile(r"\d{5}|\d\D+\d+\D+\d|\d\D+\d\d")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff]")

Row = Sequence[str | None]


class Sample:
    def __init__(self, header: Sequence[str], rows: Iterable[Row], options: ReadOptions) -> None:
        self.header, self._options = list(dict.fromkeys(header)), options
        self.zone = ZoneInfo(options.tz)
        rows = list(rows)
        self.cells = {
            name: [(row[at] or "").strip() if at < len(row) else "" for row in rows]
            for at, name in reversed(list(enumerate(header)))
        }
        self._by_key = {names.key(name): name for name in reversed(header)}
        self.values = cache(self._values)
        self.times = cache(self._times)

    def present(self, spaced: str) -> list[str]:
        """Return the columns that have these names, in their order."""
        keys = map(names.key, spaced.split())
        return list(dict.fromkeys(self._by_key[key] for key in keys if key in self._by_key))

    def _values(self, name: str) -> list[str]:
        return [cell for cell in self.cells.get(name, ()) if cell not in MISSING]

    def mostly(self, name: str, test: Callable[[str], object] | str) -> bool:
        """Tell whether over half of a column's values pass a test, or start with a pattern."""
        values = self.values(name)[:_TESTED_ROWS]
        passes = re.compile(test).match if isinstance(test, str) else test
        return sum(bool(passes(value)) for value in values) > len(values) / 2

    def length(self, name: str) -> float:
        """Return the mean number of words in a column's cells, leaving out times, links and printed objects."""
        if self.mostly(name, r"""[\[{]\s*['"{\]]|https?://\S+$""") or self.times(name):
            return 0
        sizes = [
            len(re.findall(r"[^\W\d_]\S*", cell)) + len(_UNSPACED.findall(cell)) / 2
            for cell in self.cells[name][:_TESTED_ROWS]
        ]
        return fmean(sizes or [0])

    def _times(self, name: str, tz: str | None = None) -> dict[int, datetime]:
        """Return the time in each of the first rows, if the column is mostly times."""
        is_clock = self.mostly(name, "1899-12-3")  # on Excel's day zero
        if is_clock or not self.mostly(name, lambda value: len(value) <= 80 and _DATED.search(value)):
            return {}
        zone, order = ZoneInfo(tz) if tz else self.zone, self._options.date_order
        filled = [(row, cell) for row, cell in enumerate(self.cells[name]) if cell not in MISSING]
        tested = filled[:_TESTED_ROWS]
        readings = (
            {row: time for row, cell in tested if (time := parse_time(cell, zone, own))}
            for own in ([order] if order else ("dmy", "mdy"))
        )
        times = max(readings, key=len)
        return times if len(times) > len(tested) / 2 else {}

    def is_zoned(self, name: str) -> bool:
        """Tell whether a column's times are the same instants in whatever zone they are read."""
        return bool(self.times(name)) and self.times(name, "UTC") == self.times(name, "Asia/Tokyo")

    def is_days(self, name: str) -> bool:
        return all(time.time() == datetime.min.time() for time in self.times(name, "UTC").values())
