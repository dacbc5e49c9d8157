"""What the public methods return when one data frame is not enough."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from functools import singledispatch
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, dataclass_transform

import polars as pl

if TYPE_CHECKING:
    from altair import TopLevelMixin as Figure
else:
    Figure = Any  # Altair takes longer to import than most commands take to run.

WIDTH = 900
"""Pixels across a figure, where no window says otherwise."""


class Drawable:
    def figure(self, path: str | Path | None = None, *, width: int = WIDTH) -> Figure:
        """Return an Altair chart. A `path` also saves it, as .svg, .pdf, .png or .html."""
        return draw(self, path, width)


@singledispatch
def draw(result: Drawable, path: str | Path | None, width: int) -> Figure:
    """`topictide.figures.results` registers each kind of result here, so that no study imports a figure."""
    raise NotImplementedError(f"{type(result).__name__} has no figure.")


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Result(Drawable, Mapping[str, pl.DataFrame]):
    """Tables by name: `result.words` or `result["words"]`.

    A subclass is a frozen dataclass. Its tables are the fields that hold a frame, unless they have `repr=False`.
    """

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)

    def _tables(self) -> dict[str, pl.DataFrame]:
        shown = {own.name: getattr(self, own.name) for own in fields(self) if own.repr}  # type: ignore[arg-type]
        return {name: rows for name, rows in shown.items() if isinstance(rows, pl.DataFrame)}

    def __getitem__(self, name: str) -> pl.DataFrame:
        return self._tables()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables())

    def __len__(self) -> int:
        return len(self._tables())

    def __repr__(self) -> str:
        return "\n\n".join([type(self).__name__, *(f"{name}: {rows!r}" for name, rows in self.items())])

    def _repr_html_(self) -> str:
        return "".join(f"<h4>{escape(name)}</h4>{rows._repr_html_()}" for name, rows in self.items())
