"""Small invented inputs, and a way to compare two workspaces."""

from datetime import UTC, datetime, timedelta

import polars as pl

from topictide.output.export import EXPORTS

NOON = datetime(2021, 10, 12, 12, tzinfo=UTC)


def posts(*rows, **columns):
    """Build a frame from (minutes after noon, author, text), with any further columns."""
    minutes, authors, texts = zip(*rows, strict=True)
    times = [NOON + timedelta(minutes=minute) for minute in minutes]
    return pl.DataFrame({"time": times, "author": authors, "text": texts, **columns})


def platform_id(number):
    return str(1447900000000000000 + number * 4194311)


def exports(workspace):
    return {name: workspace.table(name) for name in EXPORTS}


def assert_same(one, other):
    theirs = other if isinstance(other, dict) else exports(other)
    for name, frame in exports(one).items():
        assert frame.equals(theirs[name]), name
