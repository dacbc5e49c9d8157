"""Where a table keeps each field, and how its rows become posts."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from topictide.readers import ids, printed
from topictide.readers.collectors import COLLECTORS, Fields
from topictide.readers.names import NAMES, key, words
from topictide.readers.raw import KEPT, POSTS

AFTER_YEAR = {"month": "1", "day": "1", "hour": "0", "minute": "0", "second": "0"}
"""The columns that complete a `year`, each with its value where it is missing."""
CLOCK = r"(?i)^(1899-12-3\d[ T])?\D{0,3}\d\d?( ?[:h時时시] ?\d|\.\d\d(\.\d\d)?\b| ?[ap]\.?m| ?h$|\d{0,4}$)|^0\.\d+$"
_LINK = r"""https?://[^\s'",\]\\]+"""


@dataclass(frozen=True)
class Layout:
    collector: str | None
    roles: Mapping[str, list[str]]
    """For each role, the columns or paths into printed objects, of which the first with a value counts."""
    kept: Mapping[str, str]
    header: tuple[str, ...]
    twitter: bool
    ids_repeat: bool
    zone: str | None
    """That of times which state none."""
    notes: tuple[str, ...]
    fault: str | None
    """What is wrong if the ids do not make up for a missing time column."""

    @property
    def columns(self) -> list[str]:
        """The columns that are read."""
        named = (self._home(name) for own in self.roles.values() for name in own)
        return list(dict.fromkeys([*named, *self.kept.values()]))

    def _home(self, name: str) -> str:
        """Return the column itself, or the one whose printed objects hold this path."""
        homes = (own for own in self.header if key(own) == key(name.partition(".")[0]))
        return name if name in self.header else next(homes, name)

    def describe(self) -> dict[str, str]:
        roles = {role: self._home(own[0]) for role, own in self.roles.items()}
        parts = [roles[part] for part in ("time", *AFTER_YEAR, "clock", "zone") if part in roles]
        time = " and ".join(parts) + (f" (as {self._zone})" if self._zone else "")
        shown = {
            "format": self.collector or "table",
            "id": roles.get("id"),
            "time": time if parts else f"from the tweet id in {roles.get('id')}",
            "author": " and ".join(
                dict.fromkeys(roles[role] for role in ("author", "author_name") if role in roles)
            ),
            "text": " and ".join(roles[role] for role in ("title", "text") if role in roles),
            **{role: roles.get(role) for role in ("lang", "retweet_of", "quote_of", "reply_to")},
        }
        return {role: columns for role, columns in shown.items() if columns}

    @property
    def _zone(self) -> str | None:
        in_utc = re.search(r"\b(utc|gmt)\b", words(self.roles.get("time", [""])[0]))
        return "UTC" if self.zone and in_utc else self.zone

    def posts(self, table: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
        """Pick the fields from a table of strings, dropping repeats of the header."""
        wanted = [name for own in self.roles.values() for name in own]
        cells = {name: table[name] for name in self.columns}
        for home in {self._home(name) for name in wanted if name not in cells}:
            cells |= printed.unfolded(
                table[home], [one for one in wanted if one not in cells and self._home(one) == home]
            )

        def first(own: list[str]) -> pl.Expr:
            filled = (pl.when(~pl.lit(cells[name]).is_in(["", "NA"])).then(cells[name]) for name in own[:-1])
            return pl.coalesce(*filled, pl.lit(cells[own[-1]]))

        fields: Fields = dict.fromkeys(NAMES, pl.lit(None, pl.String))
        fields |= {role: first(own) for role, own in self.roles.items()}
        fields["text"] = printed.decoded(first([*self.roles.get("fuller", ()), *self.roles["text"]]))
        fields |= self._lists(fields)
        fields |= {
            "row": pl.lit(rows, pl.Int64),
            "time": self._time(fields),
            "from_platform": pl.lit(False),
            "platform_authors": pl.lit(self.twitter or bool(self.collector)),
            "escaped": pl.lit(True),
            "timed_by_id": pl.lit("time" not in self.roles),
        }
        if self.ids_repeat:
            fields |= {"source_id": fields["id"], "id": pl.lit(None, pl.String)}
        if self.collector:
            fields |= COLLECTORS[self.collector].adjust(fields)
        fields = {name: field for name, field in fields.items() if name in POSTS}
        fields |= {KEPT + name: pl.lit(cells[source]) for name, source in self.kept.items()}
        posts = pl.select(field.alias(name) for name, field in fields.items())
        named = [name for role in ("id", "time", "text") for name in self.roles.get(role, ())[:1]]
        is_header = (
            pl.lit(cells[name]).str.strip_chars(' "\ufeff').eq_missing(name.strip()) for name in named
        )
        return posts.filter(~pl.all_horizontal(is_header))

    def _time(self, fields: Fields) -> pl.Expr:
        time = fields["time"]
        if key(self.roles.get("time", [""])[0]) == "year":
            time = _from_year(fields)
        if "clock" in self.roles:
            time = _with_clock(time, fields["clock"], hours=key(self.roles["clock"][0]) in ("hour", "hora"))
        if "zone" in self.roles or self._zone != self.zone:
            zone = ids.tidy(fields["zone"]) if "zone" in self.roles else pl.lit("UTC")
            midnight = (
                pl.when(time.str.contains(r":|\d[h時时시]|\s\d\d?\.\d\d"))
                .then(pl.lit(" "))
                .otherwise(pl.lit(" 00:00 "))
            )
            time = pl.coalesce(time + midnight + zone, time)
        return time

    def _lists(self, fields: Fields) -> Fields:
        lists = {"links": fields["links"].str.extract_all(_LINK)} if "links" in self.roles else {}
        if "mention_names" in self.roles:
            # R writes several as c("a", "b"), and shields ids with an x.
            handles = (
                ids.tidy(fields["mention_names"]).fill_null("").str.strip_prefix("c(").str.extract_all(r"\w+")
            )
            numbers = ids.tidy(fields["mentions"]).fill_null("").str.extract_all(r"\d+")
            paired = numbers.list.len() == handles.list.len()
            lists |= {"mention_names": handles, "mentions": pl.when(paired).then(numbers).otherwise(handles)}
        return {name: pl.lit(None, POSTS[name]) for name in ("links", "mentions", "mention_names")} | lists


def _from_year(fields: Fields) -> pl.Expr:
    def part(name: str) -> pl.Expr:
        cell = fields.get(name, pl.lit(None, pl.String)).str.strip_chars().str.strip_suffix(".0")
        return cell.replace(["", "NA"], None).fill_null(AFTER_YEAR[name]).str.zfill(2)

    month, day, *clock = map(part, AFTER_YEAR)
    time = pl.concat_str(fields["time"].str.extract(r"^\s*(\d{4})(\.0)?\s*$"), month, day, separator="-")
    if "hour" in fields:
        time = pl.concat_str(time, pl.concat_str(clock, separator=":"), separator=" ")
    return pl.coalesce(time, fields["time"])


def _with_clock(time: pl.Expr, clock: pl.Expr, *, hours: bool) -> pl.Expr:
    """Join a day and a time of day. A clock that cannot be read leaves a time that cannot be."""
    day = time.str.strip_chars().str.replace(r"[ T]00:00:00(\.0+)?$", "")
    day = day.str.replace(r"^(\d{4})(\d\d)(\d\d)$", "$1-$2-$3")
    serial = day.str.extract(r"^([3-5][0-9]{4})(\.0)?$").cast(pl.Int32)  # Excel's count of days
    day = pl.coalesce((pl.date(1899, 12, 30) + pl.duration(days=serial)).cast(pl.String), day)
    clock = ids.tidy(clock).str.replace(r"^1899-12-3\d[ T]", "")  # Excel's day zero
    if hours:
        clock = clock.str.replace(r"^(\d\d?)(\.0)?$", "$1:00")
    clock = clock.str.replace(r"^(\d\d?)(\d\d)$", "$1:$2").str.replace(r"^(\d\d?)(\d\d)(\d\d)$", "$1:$2:$3")
    share = clock.str.extract(r"^(0\.[0-9]{3,})$").cast(pl.Float64)  # of a day, as Excel counts
    clock = pl.coalesce(
        ((share * 86_400).round() * 10**9).cast(pl.Int64).cast(pl.Time, strict=False).cast(pl.String), clock
    )
    return (
        pl.when(clock.is_null() | day.str.contains(":"))
        .then(time)
        .when(clock.str.contains(r"\d{4}.*:|^\d{10}"))
        .then(clock)
        .otherwise(day + " " + clock)
    )
