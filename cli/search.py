"""Printing the result of a search."""

import json
import math
import sys

import polars as pl

from cli.options import Format
from cli.output import CONTROL, print_frame, print_sections
from topictide import Search
from topictide.core.tabular import to_json

PERIODS = 12
BAR = 30


def print_search(found: Search, format: Format, tz: str, page: int, limit: int | None) -> None:
    if format is Format.json:
        counts = {
            name: json.dumps(getattr(found, name), ensure_ascii=False)
            for name in ("query", "reading", "tweets", "authors")
        }
        members = counts | {name: to_json(rows) for name, rows in found.items()}
        print("{" + ",".join(f'"{name}":{value}' for name, value in members.items()) + "}")
        return
    summary = "\n".join(CONTROL.sub(" ", line) for line in found.summary.split("\n"))
    print(summary, file=sys.stderr if format is Format.csv else sys.stdout)
    if format is Format.csv:
        print_frame(found.matches, format)
    elif found.tweets:
        print()
        context = (
            pl.when(pl.col("match") == "")
            .then("text")
            .otherwise(pl.format("{}«{}»{}", "before", "match", "after"))
        )
        matches = found.matches.select("time", author=pl.coalesce("author_name", "author"), text=context)
        print_sections({**found, "volume": _course(found.volume), "matches": matches}, format, tz=tz)
        pages = math.ceil(found.tweets / (limit or found.tweets))
        if pages > 1 or page > 1:
            print(f"Page {page:,} of {pages:,}. Turn with --page N, or write them all with -o FILE.")


def _course(volume: pl.DataFrame) -> pl.DataFrame:
    """Add the slots up into a few rows, each from its first slot on."""
    period = pl.int_range(pl.len()) // math.ceil(volume.height / PERIODS)
    rows = volume.group_by(period=period, maintain_order=True).agg(
        pl.first("slot").alias("from"), pl.sum("tweets")
    )
    bars = ["█" * math.ceil(BAR * count / max(rows["tweets"])) for count in rows["tweets"]]
    return rows.drop("period").with_columns(course=pl.Series(bars))
