"""`authors`: the table, one author, or the groups that post together."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cli.options import HERE, Figure, Folder, Format, Limit, Output, Run, opened
from cli.output import draw, print_frame, print_sections, rows_for
from topictide import TopictideError
from topictide.core.progress import log

if TYPE_CHECKING:
    import polars as pl

ACTIVITY = ("name", "tweets", "retweets", "first", "last", "stories", "camp")
STANDING = ("followers", "retweeted", "retweeters", "replied", "repliers", "mentioned", "pagerank")
GROUP_COLUMNS = ("group", "authors", "tweets", "together", "first", "last", "names", "example")
NAMES_SHOWN = 8


def authors(
    name: Annotated[str | None, typer.Argument(help="An id or a handle, to show that one author.")] = None,
    workspace: Folder = HERE,
    story: Annotated[str | None, typer.Option(metavar="ID", help="Count only this story's tweets.")] = None,
    search: Annotated[
        str | None, typer.Option(metavar="QUERY", help="Count only the tweets that match.")
    ] = None,
    sort: Annotated[
        Literal["tweets", "retweeted", "replied", "mentioned", "pagerank", "followers", "automated"],
        typer.Option(help="The column to rank by."),
    ] = "tweets",
    automated: Annotated[
        bool, typer.Option("--automated", help="Only accounts that look automated, with the reasons.")
    ] = False,
    groups: Annotated[
        bool, typer.Option("--groups", help="List the groups of accounts that post the same things.")
    ] = False,
    run: Run = None,
    limit: Limit = None,
    figure: Figure = None,
    format: Output = Format.table,
) -> None:
    """List authors with their activity and the attention that they get, or show one."""
    if (
        sum([name is not None, groups, bool(story or search is not None or automated or sort != "tweets")])
        > 1
    ):
        raise TopictideError(
            "These options do not go together.\n"
            "Give a name, or --groups, or any of --story, --search, --sort and --automated."
        )
    if figure and name is None:
        raise TopictideError("--figure draws one author's tweets over time.\nName the author.")
    space = opened(workspace)
    tz = space.calendar.tz
    if name is not None:
        one = space.author(name, run=run, limit=limit or 10)
        draw(one, figure)
        tables = dict(one)
        if format is Format.table:
            tables = {
                "author": one.author.select("author", *ACTIVITY),
                "standing": one.author.select(STANDING),
                "automation": one.author.select("automated", "group", "reasons"),
            } | {title: rows for title, rows in one.items() if title != "author"}
            # Leave out what the files do not give.
            tables = {
                title: rows.select(column for column in rows if column.count())
                for title, rows in tables.items()
            }
        print_sections(tables, format, tz=tz)
    elif groups:
        rows = space.coposting_groups(limit=rows_for(format, limit))
        if format is Format.table:
            rows = rows.with_columns(rows["names"].list.head(NAMES_SHOWN).list.join(", "))
        print_frame(rows, format, tz=tz, brief=GROUP_COLUMNS)
    else:
        rows = space.authors(
            story=story, search=search, run=run, automated=automated, sort=sort, limit=rows_for(format, limit)
        )
        if automated and rows.is_empty():
            log.info("No account looks automated.")
            if format is Format.table:
                return
        print_frame(rows, format, tz=tz, brief=_brief(rows, "automated" if automated else sort))


def _brief(rows: pl.DataFrame, sort: str) -> tuple[str, ...]:
    """Choose a table's columns. Many files have no followers, or name no one."""
    if sort == "automated":
        return "name", "tweets", "automated", "group", "reasons"
    wanted = (column for column in STANDING if column == sort or column not in ("followers", "mentioned"))
    known = (column for column in wanted if rows[column].fill_null(0).sum())
    return "name", "tweets", "first", "last", "stories", *known, "automated"
