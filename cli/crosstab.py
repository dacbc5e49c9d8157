"""Comparing the user's own groups."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cli.options import HERE, Figure, Folder, Format, Output, Run, opened
from cli.output import TABLE_ROWS, draw, print_frame, print_sections

if TYPE_CHECKING:
    import polars as pl

    from topictide import Crosstab

SIDE_BY_SIDE = 5
"""With more groups than this, a table for people lists the cells that stand out."""
STORIES = 20
SHARES = ("share", "share_low", "share_high", "share_of_story", "share_of_story_low", "share_of_story_high")


def crosstab(
    column: Annotated[str, typer.Argument(help="One of your columns, or lang or camp.")],
    workspace: Folder = HERE,
    run: Run = None,
    count: Annotated[Literal["tweets", "authors"], typer.Option(help="What to count.")] = "tweets",
    words: Annotated[bool, typer.Option("--words", help="Add the words that set each group apart.")] = False,
    story: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Only this story, with its words and its shares over time."),
    ] = None,
    period: Annotated[
        str | None, typer.Option(metavar="WIDTH", help="The steps of time, such as 1d.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="The most words for each group.")] = 15,
    figure: Figure = None,
    format: Output = Format.table,
) -> None:
    """Compare groups: their stories, with shares and adjusted residuals, and their words."""
    space = opened(workspace)
    found = space.crosstab(column, run=run, count=count, story=story, words=words, period=period, limit=limit)
    if format is Format.table:
        print_sections(_for_people(found), format, tz=space.calendar.tz)
    elif words or story:
        print_sections(found, format, main="words" if words else "course")
    else:
        print_frame(found.cells, format)
    draw(found, figure)


def _for_people(found: Crosstab) -> dict[str, pl.DataFrame]:
    import polars as pl

    def percent(name: str) -> pl.Expr:
        return pl.format("{}%", (100 * pl.col(name)).round(1))

    count, cells, z = found.count, found.cells, pl.col("z")
    listed = (
        "group",
        count,
        percent("share").alias("share"),
        percent("share_of_story").alias("share_of_story"),
    )
    sections = {"groups": found.groups}
    if found.course is not None:
        sections["in_the_story"] = cells.select(*listed, z.round(1))
        shares = {
            name: pl.format("{} ({} to {})", *map(percent, SHARES[at : at + 3]))
            for at, name in ((0, "share"), (3, "share_of_story"))
        }
        largest = cells.top_k(SIDE_BY_SIDE, by=count)["group"]
        course = found.course.filter(pl.col("group").is_in(largest.implode()))
        sections["over time, with 95% intervals"] = course.select("period", "group", count, **shares)
    elif found.groups.height > SIDE_BY_SIDE:
        clearest = cells.drop_nulls("story").sort(-z, nulls_last=True, maintain_order=True).head(TABLE_ROWS)
        sections["most above what is expected"] = clearest.select("story", "label", *listed, z.round(1))
    else:
        signed = pl.format(
            " ({}{})",
            pl.when(z > -0.05).then(pl.lit("+")).otherwise(pl.lit("-")),
            z.abs().round(1),
        )
        main = cells.filter((pl.col("story").rle_id() < STORIES) | pl.col("story").is_null())
        texts = main.with_columns(text=percent("share") + signed.fill_null(""), group=pl.col("group") + " ")
        wide = texts.pivot("group", index=["story", "label", "story_total"], values="text")
        sections["main stories: share of each group, and z"] = wide.rename({"story_total": count})
    if found.words is not None:
        apart = found.words.group_by("group", maintain_order=True).agg(words=pl.col("word").str.join(", "))
        sections["words that set each group apart"] = apart
    return sections
