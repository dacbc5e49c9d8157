"""What a view returns. The explorer and the report turn it into HTML, downloads and figures."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from topictide.figures.theme import Chart

if TYPE_CHECKING:
    from topictide.explorer.visit import Visit

Row = dict[str, Any]
Question = Literal["What happened", "Who said it", "Who disagreed", "Change and spread", "More"]


@dataclass(frozen=True)
class Link:
    text: str
    href: str | None
    key: str | None = None
    """The key that follows it, as browsers name keys: `r`, `ArrowLeft`."""


@dataclass(frozen=True)
class TextBox:
    name: str
    label: str
    value: str = ""
    placeholder: str = ""


@dataclass(frozen=True)
class Select:
    name: str
    label: str
    options: Mapping[str, str]
    """The text of each value."""
    value: str = ""


@dataclass(frozen=True)
class Slider:
    """A choice among values that have an order, such as slots."""

    name: str
    label: str
    options: Mapping[str, str]
    value: str = ""


@dataclass(frozen=True)
class Hidden:
    """A value that the form sends along unseen."""

    name: str
    value: str


Control = TextBox | Select | Slider | Hidden


@dataclass(frozen=True)
class Column:
    name: str
    heading: str = ""
    href: Callable[[Row], str | None] | None = None
    format: str = ""
    """A format specification for numbers, such as `.0%`."""
    bar: bool = False
    swatch: Callable[[Row], str] | None = None
    """Gives the colour of a dot to stand before the value."""
    minor: bool = False
    """A narrow window leaves it out."""


@dataclass(frozen=True)
class Panel:
    """A card on a page. It shows those of its parts that are given, in the order of these fields."""

    title: str
    note: str = ""
    facts: Mapping[str, object] = field(default_factory=dict)
    chart: Callable[[int], Chart] | None = None
    """Draws the figure for a width in pixels."""
    legend: Mapping[str, str] = field(default_factory=dict)
    """The colour of each name, where the figure has no legend of its own."""
    rows: pl.DataFrame | None = None
    """The data to download. With no rows, the panel shows `empty` in place of its figure and table."""
    all_rows: Callable[[], pl.DataFrame] | None = None
    """Gives the data to download, where `rows` is one page of it."""
    columns: Sequence[Column | str] = ()
    """The columns of `rows` to show as a table."""
    template: str | None = None
    """A file in `templates`, which is given `panel`, `visit` and `context`. `tweets.html` lists `rows`."""
    context: Mapping[str, Any] = field(default_factory=dict)
    script: str | None = None
    """A module in `static`, whose default export is called with the panel's element."""
    links: Sequence[Link] = ()
    cypher: str | None = None
    """The query that gives `rows` on a server."""
    empty: str = "There is nothing to show here."
    half: bool = False
    """It shares a row with another half, where the window is wide."""
    tall: bool = False
    """It is a half that stands beside the next three."""
    folded: bool = False
    """It shows only its title until that is clicked."""
    source: str | None = None
    """The address of a page whose panel of the same id takes this one's place, once the rest is shown."""
    name: str = ""
    """What addresses and files call it. By default that comes from the title."""

    @property
    def id(self) -> str:
        return self.name or re.sub(r"\W+", "-", self.title.lower()).strip("-")

    @property
    def query(self) -> str:
        """The panel's Cypher as readers get it, which names its version."""
        return f"CYPHER 5\n{self.cypher}"

    @property
    def is_empty(self) -> bool:
        return self.rows is not None and self.rows.is_empty()


@dataclass(frozen=True)
class Page:
    title: str
    panels: Sequence[Panel] = ()
    lead: str = ""
    kind: str = ""
    """A word or two above the title."""
    facts: Mapping[str, object] = field(default_factory=dict)
    controls: Sequence[Control] = ()
    """Each is a parameter of the page's address."""
    links: Sequence[Link] = ()
    template: str | None = None
    """A file in `templates` to show under the title. It is given `page`, `visit` and `context`."""
    context: Mapping[str, Any] = field(default_factory=dict)
    edit: str = ""
    """The text of a button beside the title, which reveals the template's form."""


@dataclass(frozen=True)
class View:
    path: str
    page: Callable[[Visit], Page | bytes]
    """Bytes are served as they are, for a panel's script to fetch."""
    nav: str | None = None
    """Its name in the navigation. Without one, only links lead to it."""
    order: int = 50
    question: Question = "What happened"
    """Its part of the navigation."""
    needs: Literal["nothing", "slots", "run"] = "run"
    """What the workspace must hold. Without that, the view shows what to do first."""
    post: Callable[[Visit], str | None] | None = None
    """Makes the change that a form asks for, and returns the address to show next."""
    offered: Callable[[Visit], bool] | None = None
    """Tells whether the run has anything for it to show, and so whether the navigation has it."""
    prepared: Mapping[str, str] | None = None
    """Its first answer is slow on a large workspace, so the server asks for it while idle, with these parameters."""
