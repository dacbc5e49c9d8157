"""One request for a page: whose workspace, which run, and with what parameters."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any, TypeVar
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

import polars as pl
import sqlalchemy as sql

from graphstore.catalog.tables import FACTS, LABELS, RUN_SLOTS, RUNS, SLOTS, SOURCES
from topictide.core.digests import digest
from topictide.core.errors import TopictideError
from topictide.core.runs import DEFAULT_RUN, ID, find_run, run_name
from topictide.core.slots import UP_TO_AN_HOUR, Calendar, Timescale, slot_id
from topictide.core.stores import Stores
from topictide.core.zones import zone
from topictide.queries.courses import RunTables, slots_between
from topictide.queries.status import volume

T = TypeVar("T")

REMEMBERED = 48


@dataclass(frozen=True)
class Visit:
    workspace: Stores
    path: str = "/"
    parameters: Mapping[str, str] = field(default_factory=dict)
    report: bool = False
    """The page is for the report, where there are no other pages to link to."""
    tweets: bool = True
    """The page may hold tweet text and author names."""

    @cached_property
    def chosen_run(self) -> str | None:
        """The run of an id in the address, or else the one that it names."""
        named = (ID.search(value) for value in self.parameters.values())
        return next((match["run"] for match in named if match), self.text("run") or None)

    @cached_property
    def run(self) -> str:
        return run_name(self.workspace, self.chosen_run)

    @cached_property
    def ids(self) -> list[str]:
        """The topics and lineages that the address names."""
        return _ids(self.parameters.values())

    @cached_property
    def portable(self) -> dict[str, str]:
        """The parameters that mean the same in another run."""
        own = ("run", "page", "camp")
        return {
            name: text for name, text in self.parameters.items() if name not in own and not ID.search(text)
        }

    @cached_property
    def calendar(self) -> Calendar:
        return self.workspace.calendar

    @cached_property
    def timescale(self) -> Timescale:
        return self.workspace.timescale()

    @cached_property
    def runs(self) -> list[str]:
        """The names of the runs, the latest last."""
        rows = sorted(self.workspace.catalog.rows(RUNS), key=lambda row: row["finished"])
        return [row["run"] for row in rows]

    @cached_property
    def tables(self) -> RunTables:
        """The run's topics, lineages and transitions."""
        tables = self.remember(RunTables.read, self.run)
        return tables if self.tweets else tables.without_mentions()

    @cached_property
    def volume(self) -> pl.DataFrame:
        return self.remember(volume)

    @cached_property
    def span(self) -> pl.DataFrame:
        """The volume of the slots that the run covers, which its settings may limit."""
        settings = find_run(self.workspace, self.run)["settings"]
        since, until = (
            settings[name] and datetime.fromisoformat(settings[name]) for name in ("since", "until")
        )
        covered = slots_between(self.volume, since, until)
        return covered if covered.height else self.volume

    def text(self, name: str, default: str = "") -> str:
        return self.parameters.get(name, "").strip() or default

    def number(self, name: str, default: float) -> float:
        try:
            number = float(self.text(name) or default)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise TopictideError(f"{self.text(name)!r} is not a number.\nCorrect `{name}` in the address.")
        return number

    def time(self, name: str) -> datetime | None:
        return self.calendar.time(text) if (text := self.text(name)) else None

    def url(self, path: str, /, **parameters: object) -> str | None:
        """Return the address of a view, in the same run. The report has none."""
        if self.report:
            return None
        if "id" not in parameters and self.runs and self.runs != [DEFAULT_RUN]:
            parameters = {"run": self.run} | parameters
        parameters["v"] = self.version(_ids(parameters.values()))
        query = urlencode({name: value for name, value in parameters.items() if value}, safe="/:,")
        return f"{path}?{query}" if query else path

    def version(self, ids: Iterable[str]) -> str:
        """Fingerprint the analyses of these ids' slots. While that holds, the ids name the same things."""
        return "".join(self._versions.get(id.rpartition("/")[0], "0") for id in ids)

    def here(self, /, **changes: object) -> str | None:
        """Return this page's address with some parameters changed. None removes one."""
        return self.url(self.path, **{**self.parameters, **changes})

    def link(self, id: str) -> str | None:
        """Return the address of a story, lineage or topic."""
        path = {"S": "/story", "L": "/lineage"}.get(id.rpartition("/")[2][:1], "/topic")
        return self.url(path, id=id)

    def when(self, time: datetime, *, exact: bool = False) -> str:
        """Write a time in the workspace's zone, as finely as its slots need unless `exact`."""
        local, width = time.astimezone(self._zone), self.calendar.width
        day = f"{local.day} {local:%b} {local.year}"
        if exact or width in UP_TO_AN_HOUR or width.endswith("h"):
            return f"{day}, {local:%H:%M}"
        return str(local.year) if width.endswith("y") and (local.month, local.day) == (1, 1) else day

    def period(self, first: datetime, last: datetime) -> str:
        """Write a range of times, naming their day once."""
        start, end = self.when(first), self.when(last)
        day, comma, _ = start.partition(", ")
        return start if start == end else f"{start} to {end.removeprefix(day + comma)}"

    def remember(self, query: Callable[..., T], *arguments: Hashable) -> T:
        """Return `query(workspace, *arguments)`, computed again only once the tweets, a run or a label have changed."""
        return _remembered(self.workspace, self._state, query, arguments)

    @cached_property
    def _versions(self) -> dict[str, str]:
        return self.remember(_slot_versions)

    @cached_property
    def _zone(self) -> ZoneInfo:
        return zone(self.calendar.tz)

    @cached_property
    def _state(self) -> Hashable:
        catalog = self.workspace.catalog
        with catalog.transaction() as connection:
            sizes = connection.execute(sql.select(sql.func.count(), sql.func.sum(SLOTS.c.tweets))).one()
            rows = [catalog.rows(table) for table in (RUNS, LABELS, SOURCES, FACTS)]
        return self.workspace.store.stamp(), *sizes, repr(rows)


def _ids(values: Iterable[object]) -> list[str]:
    """Find the ids of topics and lineages. A story keeps its id for as long as it is the same story."""
    found = (ID.search(value) for value in values if isinstance(value, str))
    return [match[0] for match in found if match and not match["story"]]


def _slot_versions(workspace: Stores) -> dict[str, str]:
    return {
        f"{row['run']}/{slot_id(row['slot'])}": digest([row["digest"], row["recipe"]])[:5]
        for row in workspace.catalog.rows(RUN_SLOTS)
    }


@lru_cache(maxsize=REMEMBERED)
def _remembered(workspace: Stores, state: Hashable, query: Any, arguments: tuple[Hashable, ...]) -> Any:
    return query(workspace, *arguments)
