"""Cells that hold a value as Python prints it: an API's nested fields saved through pandas, or encoded text."""

import ast
from collections.abc import Callable
from contextlib import suppress

import polars as pl

from topictide.readers.paths import pick
from topictide.readers.sample import Sample
from topictide.readers.texts import without_surrogates

_USERS = ("user", "author")
_TWEETS = ("extended_tweet", "retweeted_status", "quoted_status")
_OBJECT = r"^\s*(\{|User\()"
_ESCAPE = r"""\\[nrt'\\]|\\x[0-9a-f]{2}"""
_BYTES = rf"""^ *b(?:'(?:[ -~&&[^'\\]]|{_ESCAPE})*'|"(?:[ -~&&[^"\\]]|{_ESCAPE})*")$"""


def paths(sample: Sample) -> Callable[[str], bool]:
    """Return a test of whether a dotted name leads into a column of printed objects."""
    users = [
        name
        for name in _USERS
        for own in sample.present(name)
        if any(value.startswith(("{", "User(")) for value in sample.values(own))
    ]
    starts = tuple(f"{name}." for name in (*users, *filter(sample.present, _TWEETS)))
    return lambda name: name.startswith(starts) and not sample.present(name)


def unfolded(cells: pl.Series, paths: list[str]) -> dict[str, pl.Series]:
    """Make a column of each dotted name, which is null where a cell holds no such field."""
    cells = cells.set(~cells.str.contains(_OBJECT).fill_null(False), None)
    inner = {path: path.partition(".")[2] for path in paths}
    if paths[0].startswith(_USERS):
        # A user may be printed with calls in it, such as datetime(…), so it is searched and not parsed.
        return {
            path: cells.str.extract(rf"""['"]{name}['"]: *u?['"]?([^'",}}]+)""")
            for path, name in inner.items()
        }
    records = [_parsed(cell) for cell in cells]
    found = {path: [pick(record, name) for record in records] for path, name in inner.items()}
    return {
        path: pl.Series([one and without_surrogates(one) for one in own], dtype=pl.String)
        for path, own in found.items()
    }


def _parsed(cell: str | None) -> object:
    # A spreadsheet cuts long cells short. The row's own text then stands.
    with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return cell and ast.literal_eval(cell.strip())
    return None


def decoded(cell: pl.Expr) -> pl.Expr:
    """Restore a text that was encoded before it was saved, and so reads b'Caf\\xc3\\xa9'."""
    encoded = pl.when(cell.str.contains(_BYTES)).then(cell)
    text = encoded.map_elements(lambda own: ast.literal_eval(own).decode(errors="replace"), pl.String)
    return pl.coalesce(text, cell)
