"""Commands that read topics and lineages."""

from typing import Annotated

import typer

from cli.options import HERE, Folder, Format, Limit, Output, Run, opened
from cli.output import print_frame, print_sections, rows_for

app = typer.Typer()

LINEAGE_COLUMNS = ("lineage", "label", "start", "end", "tweets", "kind")
TOPIC_COLUMNS = ("topic", "slot", "tweets", "authors", "npmi", "label", "words")
SHOWN = {
    "lineage": (*LINEAGE_COLUMNS, "origin", "fate"),
    "topics": (*TOPIC_COLUMNS, "events"),
    "topic": (
        "topic",
        "lineage",
        "label",
        "tweets",
        "authors",
        "coherence",
        "npmi",
        "distinct_share",
        "top_author_share",
        "stability",
    ),
    "tweets": ("time", "author_name", "weight", "text"),
    "transitions": ("direction", "topic", "label", "weight", "word_overlap", "author_overlap"),
}


@app.command()
def topics(
    workspace: Folder = HERE,
    run: Run = None,
    slot: Annotated[
        str | None, typer.Option(metavar="TIME", help="Only the slot that holds this time.")
    ] = None,
    lineage: Annotated[
        str | None, typer.Option(metavar="ID", help="Only the topics of this lineage.")
    ] = None,
    limit: Limit = None,
    format: Output = Format.table,
) -> None:
    """List topics by slot. A table holds the 40 largest, unless --limit says otherwise."""
    space = opened(workspace)
    rows = space.topics(run=run, slot=slot, lineage=lineage, limit=rows_for(format, limit))
    print_frame(rows, format, tz=space.calendar.tz, brief=TOPIC_COLUMNS)


@app.command()
def lineages(
    workspace: Folder = HERE,
    run: Run = None,
    kind: Annotated[
        str | None, typer.Option(metavar="flash|stable", help="Only lineages of this kind.")
    ] = None,
    hidden: Annotated[bool, typer.Option("--hidden", help="Include the lineages that were hidden.")] = False,
    limit: Limit = None,
    format: Output = Format.table,
) -> None:
    """List lineages, the main ones first. A table holds 40, unless --limit says otherwise."""
    space = opened(workspace)
    rows = space.lineages(run=run, kind=kind, hidden=hidden, limit=rows_for(format, limit))
    print_frame(rows, format, tz=space.calendar.tz, brief=LINEAGE_COLUMNS)


@app.command()
def show(
    id: Annotated[str, typer.Argument(help="The id of a topic or a lineage.")],
    workspace: Folder = HERE,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Count its tweets by a kept column.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many words, authors and tweets.")] = 10,
    format: Output = Format.table,
) -> None:
    """Show a topic or lineage: its words, authors, typical tweets and transitions."""
    space = opened(workspace)
    sections = space.show(id, limit=limit, by=by)
    print_sections(sections, format, tz=space.calendar.tz, brief=SHOWN, main="groups" if by else "tweets")


@app.command()
def lifecycle(
    word: Annotated[str, typer.Argument(help="A word or phrase, in any of its forms.")],
    workspace: Folder = HERE,
    run: Run = None,
    format: Output = Format.table,
) -> None:
    """List the topics that hold a word, with their volume and coherence over time."""
    space = opened(workspace)
    brief = ("slot", "topic", "lineage", "tweets", "coherence", "npmi", "label")
    print_frame(space.lifecycle(word, run=run), format, tz=space.calendar.tz, brief=brief)
