"""Event markers: a time and a text, drawn on every time axis."""

from datetime import datetime
from typing import Any

import polars as pl

from graphstore.catalog.tables import EVENTS
from graphstore.schema.tables import TIME
from topictide.core.errors import TopictideError
from topictide.core.options import DateOrder
from topictide.core.stores import Stores
from topictide.readers import ReadOptions

TEXT_NAMES = ("text", "event", "label", "name", "title", "description")


def events(workspace: Stores) -> pl.DataFrame:
    """Return the markers, in order of time.

    >>> workspace.events().columns
    ['time', 'text']
    """
    return pl.DataFrame(workspace.catalog.rows(EVENTS), {"time": TIME, "text": pl.String})


def add_event(workspace: Stores, time: str | datetime, text: str) -> pl.DataFrame:
    """Mark a time, which without a zone is in the workspace's. Return all markers.

    >>> markers = workspace.add_event("2021-10-12T15:00", "Press conference")
    """
    return _add(workspace, [(workspace.calendar.time(time), text)])


def import_events(
    workspace: Stores, source: Any, *, date_order: DateOrder | None = None, encoding: str = "utf-8"
) -> pl.DataFrame:
    """Add the markers of a CSV file or data frame with a column of times and one of texts. Return all markers.

    >>> import polars as pl
    >>> markers = workspace.import_events(pl.DataFrame({"time": ["2021-10-12 15:00"], "text": ["Briefing"]}))
    """
    from topictide.readers.series import TIME_NAMES, read_cells, read_times

    options = ReadOptions(tz=workspace.calendar.tz, date_order=date_order, encoding=encoding)
    name, cells = read_cells(source, options)
    columns = {column.lower(): column for column in cells.columns if column}
    if len(columns) < 2:
        raise TopictideError(
            f"{name} needs a column of times and a column of texts.\nName them time and text."
        )
    time = columns.pop(next(own for own in (*TIME_NAMES, *columns) if own in columns))
    text = columns.pop(next(own for own in (*TEXT_NAMES, *columns) if own in columns))
    times = read_times(name, cells[time], options)
    # Plain numbers in a column of times can only be years.
    instants = times if times.dtype == TIME else map(workspace.calendar.time, cells[time])
    return _add(workspace, list(zip(instants, cells[text], strict=True)))


def remove_events(
    workspace: Stores, time: str | datetime | None = None, text: str | None = None
) -> pl.DataFrame:
    """Remove the markers with this time, this text, or both. With neither, remove all. Return those left.

    >>> workspace.remove_events().height
    0
    """
    given = {"time": time and workspace.calendar.time(time), "text": text}
    pattern = {name: value for name, value in given.items() if value is not None}
    if pattern and not workspace.catalog.rows(EVENTS, **pattern):
        raise TopictideError("There is no such marker.\n`topictide events` lists them.")
    with workspace.writing():
        workspace.catalog.remove(EVENTS, [pattern])
    return events(workspace)


def _add(workspace: Stores, markers: list[tuple[datetime, str]]) -> pl.DataFrame:
    distinct = {(time, " ".join(text.split())) for time, text in markers}
    if blank := [time for time, text in distinct if not text]:
        raise TopictideError(f"The marker at {min(blank):%Y-%m-%d %H:%M} UTC has no text.\nGive it one.")
    with workspace.writing():
        workspace.catalog.put(EVENTS, [{"time": time, "text": text} for time, text in distinct])
    return events(workspace)
