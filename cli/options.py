"""Options that several commands share."""

from __future__ import annotations  # so that naming Workspace in a signature does not load it

import enum
from pathlib import Path
from typing import Annotated

import typer

import topictide


class Format(enum.StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


HERE = Path()

Folder = Annotated[
    Path,
    typer.Option(
        "--workspace", "-w", metavar="DIR", envvar="TOPICTIDE_WORKSPACE", help="The workspace's folder."
    ),
]
Output = Annotated[Format, typer.Option("--format", help="How to print the result.")]
Run = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The run to read. By default main, or the first."),
]
Reset = Annotated[
    bool, typer.Option("--reset", help="Return the run's settings to their defaults, apart from its method.")
]
Limit = Annotated[int | None, typer.Option(min=1, metavar="N", help="The most rows to print.")]
Jobs = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Worker processes. One for each core by default.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on the Dask cluster at this address.")
]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="The seed of all that is random.")]
Since = Annotated[str | None, typer.Option(metavar="TIME", help="Leave out tweets before this time.")]
Until = Annotated[str | None, typer.Option(metavar="TIME", help="Leave out tweets from this time on.")]
Files = Annotated[
    list[str], typer.Argument(metavar="FILE...", help="Files or folders of posts, or - for standard input.")
]
RunName = Annotated[
    str | None, typer.Option("--run", metavar="NAME", help="The run's name. `main` by default.")
]
Count = Annotated[int, typer.Option(min=1, metavar="N", help="How many rows each list has.")]


def _drawable(path: Path | None) -> Path | None:
    """Refuse a wrong ending before the work, and not after it."""
    if path:
        from topictide.figures import check_ending

        check_ending(path)
    return path


Figure = Annotated[
    Path | None,
    typer.Option(metavar="FILE", callback=_drawable, help="Also draw it, as .svg, .pdf, .png or .html."),
]


def opened(folder: Path) -> topictide.Workspace:
    return topictide.Workspace(folder)
