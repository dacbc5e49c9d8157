"""Printing results to standard output as a table, JSON or CSV."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from cli.options import Format

if TYPE_CHECKING:
    import polars as pl

    from topictide.core.results import Drawable

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
"""A tweet must not be able to move the cursor or turn the line around."""
LINEAGE_COLUMNS = ("lineage", "label", "start", "end", "tweets", "kind")
STORY_COLUMNS = ("story", "label", "kind", "onset", "peak", "tweets", "authors")
PIPE_WIDTH = 200
TABLE_ROWS = 40
"""How many rows of a long list a person gets without asking. JSON and CSV get all."""


def rows_for(format: Format, limit: int | None) -> int | None:
    return limit or (TABLE_ROWS if format is Format.table else None)


def print_frame(
    frame: pl.DataFrame,
    format: Format,
    *,
    tz: str = "UTC",
    brief: Sequence[str] | None = None,
    title: str = "",
) -> None:
    """Print rows. A table shows the `brief` columns and local times; JSON and CSV have all columns, in UTC."""
    from topictide.core.tabular import to_csv, to_json

    if format is Format.table:
        _print_table(
            frame.select(name for name in brief if name in frame.columns) if brief else frame, tz, title
        )
    else:
        sys.stdout.write(to_csv(frame) if format is Format.csv else to_json(frame) + "\n")


def print_main_stories(main: pl.DataFrame, format: Format, *, tz: str) -> None:
    """Print what `run` returns, in order of time. A table has only the stories' own fields."""
    main = main.sort("story_onset", "story_peak", "story")
    if format is Format.table:
        main = main.select("story", **{name: f"story_{name}" for name in STORY_COLUMNS[1:]})
    print_frame(main, format, tz=tz)


def print_record(record: Any, format: Format) -> None:
    """Print one result, a dataclass or a mapping. In JSON it is an object."""
    import polars as pl

    from topictide.core.tabular import to_json

    frame = pl.DataFrame([dict(record) if isinstance(record, Mapping) else asdict(record)])
    if format is Format.json:
        print(to_json(frame)[1:-1])
    else:
        print_frame(frame, format)


def print_sections(
    sections: Mapping[str, pl.DataFrame],
    format: Format,
    *,
    tz: str = "UTC",
    brief: Mapping[str, Sequence[str]] | None = None,
    main: str | None = None,
) -> None:
    """Print several frames. JSON is an object of lists; CSV is the `main` frame, by default the first."""
    from topictide.core.tabular import to_json

    if format is Format.json:
        print(
            "{" + ",".join(f"{json.dumps(name)}:{to_json(frame)}" for name, frame in sections.items()) + "}"
        )
    elif format is Format.csv:
        print_frame(sections[main or next(iter(sections))], format)
    else:
        for name, frame in sections.items():
            if frame.height:
                title = name.replace("_", " ").capitalize()
                print_frame(frame, format, tz=tz, brief=(brief or {}).get(name), title=title)


def draw(result: Drawable, path: Path | None) -> None:
    """Save a result's figure, if one was asked for."""
    if path:
        result.figure(path)


def _print_table(frame: pl.DataFrame, tz: str, title: str) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(
        title=Text(title, "bold"),
        title_justify="left",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
    )
    for name, dtype in frame.schema.items():
        header = f"{name} ({tz})" if dtype.is_temporal() else name
        justify: Any = "right" if dtype.is_numeric() else "left"
        table.add_column(
            Text(_cell(header, tz)),
            justify=justify,
            overflow="fold",
            no_wrap=name in ("topic", "lineage", "story"),
        )
    for row in frame.iter_rows():
        table.add_row(*(Text(_cell(value, tz)) for value in row))
    Console(width=None if sys.stdout.isatty() else PIPE_WIDTH).print(table)


def _cell(value: object, tz: str) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
        case datetime():
            local = value.astimezone(ZoneInfo(tz)).replace(tzinfo=None)
            return local.isoformat(" ", "seconds" if local.second else "minutes")
        case list():
            return " ".join(_cell(item, tz) for item in value)
    return CONTROL.sub(" ", str(value))
