"""What happened: reading and naming stories, lineages and topics."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cli.options import HERE, Figure, Folder, Format, Limit, Output, Run, opened
from cli.output import LINEAGE_COLUMNS, STORY_COLUMNS, draw, print_frame, print_sections, rows_for
from topictide import TopictideError
from topictide.core.options import (
    DateOrder,
)

app = typer.Typer()

TOPIC_COLUMNS = ("topic", "slot", "tweets", "authors", "npmi", "label", "words")
SHOWN = {
    "story": ("story", "label", "kind", "start", "onset", "peak", "end", "tweets", "authors"),
    "lineages": LINEAGE_COLUMNS,
    "earliest": ("time", "author_name", "text"),
    "sources": ("time", "author_name", "relays", "retweet_count", "text"),
    "amplifiers": ("author_name", "relays", "followers", "automated"),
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


@app.command(short_help="List stories, the main ones first.")
def stories(
    workspace: Folder = HERE,
    run: Run = None,
    kind: Annotated[
        Literal["event", "theme", "chatter", "campaign"] | None,
        typer.Option(help="Only stories of this kind."),
    ] = None,
    hidden: Annotated[bool, typer.Option("--hidden", help="Include the stories that were hidden.")] = False,
    limit: Limit = None,
    format: Output = Format.table,
) -> None:
    """List stories, the main ones first. A table holds 40, unless --limit says otherwise."""
    space = opened(workspace)
    rows = space.stories(run=run, kind=kind, hidden=hidden, limit=rows_for(format, limit))
    print_frame(rows, format, tz=space.calendar.tz, brief=STORY_COLUMNS)
    if format is Format.table:
        left = 1 - space.stories(run=run, hidden=True)["share"].sum()
        typer.echo(f"{max(left, 0):.0%} of the tweets are in no story.", err=True)


@app.command(short_help="Show one story, lineage or topic, with its tweets.")
def show(
    id: Annotated[str, typer.Argument(help="The id of a story, a lineage or a topic.")],
    workspace: Folder = HERE,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Count its tweets by a kept column.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many tweets, words and authors.")] = 10,
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Draw N of its tweets at random, to check it.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The seed of that sample.")] = 0,
    figure: Figure = None,
    format: Output = Format.table,
) -> None:
    """Show a story, lineage or topic: its typical tweets, words, authors and parts."""
    space = opened(workspace)
    sections = space.show(id, limit=limit, by=by, sample=sample, seed=seed)
    draw(sections, figure)
    print_sections(sections, format, tz=space.calendar.tz, brief=SHOWN, main="groups" if by else "tweets")


@app.command(short_help="List lineages, the main ones first.")
def lineages(
    workspace: Folder = HERE,
    run: Run = None,
    kind: Annotated[
        Literal["flash", "stable"] | None, typer.Option(help="Only lineages of this kind.")
    ] = None,
    hidden: Annotated[bool, typer.Option("--hidden", help="Include the lineages that were hidden.")] = False,
    limit: Limit = None,
    format: Output = Format.table,
) -> None:
    """List lineages, the main ones first. A table holds 40, unless --limit says otherwise."""
    space = opened(workspace)
    rows = space.lineages(run=run, kind=kind, hidden=hidden, limit=rows_for(format, limit))
    print_frame(rows, format, tz=space.calendar.tz, brief=LINEAGE_COLUMNS)


@app.command(short_help="List the topics of each slot.")
def topics(
    workspace: Folder = HERE,
    run: Run = None,
    slot: Annotated[
        str | None, typer.Option(metavar="TIME", help="Only the slot that holds this time.")
    ] = None,
    lineage: Annotated[
        str | None, typer.Option(metavar="ID", help="Only the topics of this lineage.")
    ] = None,
    hidden: Annotated[bool, typer.Option("--hidden", help="Include the topics of hidden lineages.")] = False,
    limit: Limit = None,
    format: Output = Format.table,
) -> None:
    """List topics by slot. A table holds the 40 largest, unless --limit says otherwise."""
    space = opened(workspace)
    rows = space.topics(run=run, slot=slot, lineage=lineage, hidden=hidden, limit=rows_for(format, limit))
    print_frame(rows, format, tz=space.calendar.tz, brief=TOPIC_COLUMNS)


@app.command(short_help="Count and read the tweets that match a query.")
def search(
    query: Annotated[
        str,
        typer.Argument(
            help='Words, "exact phrases", OR, -word, #tag, @name, from:, lang:, since:, until:, story:, column:value.'
        ),
    ],
    workspace: Folder = HERE,
    run: Run = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Matches on a page: 20, or in CSV all.")
    ] = None,
    page: Annotated[int, typer.Option(min=1, metavar="N", help="The page of matches, earliest first.")] = 1,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write all the matches to a table.")
    ] = None,
    figure: Figure = None,
    format: Output = Format.table,
) -> None:
    """Count the tweets that match a query: when, in which stories and by whom, with the matches in context."""
    from cli.search import print_search

    space = opened(workspace)
    limit = limit or (None if format is Format.csv else 20)
    found = space.search(query, run=run, limit=limit, page=page, output=output)
    print_search(found, format, space.calendar.tz, page, limit)
    if output:
        typer.echo(f"Wrote {output}.", err=True)
    draw(found, figure)


@app.command(short_help="Follow a word through the topics that hold it.")
def lifecycle(
    word: Annotated[str, typer.Argument(help="A word, or any query as in `search`.")],
    workspace: Folder = HERE,
    run: Run = None,
    format: Output = Format.table,
) -> None:
    """List the topics that hold a word, with their volume and coherence over time."""
    space = opened(workspace)
    brief = ("slot", "topic", "lineage", "tweets", "coherence", "npmi", "label")
    print_frame(space.lifecycle(word, run=run), format, tz=space.calendar.tz, brief=brief)


@app.command(short_help="Name, hide or merge stories and lineages.")
def label(
    id: Annotated[str | None, typer.Argument(help="A story, or a lineage or one of its topics.")] = None,
    text: Annotated[str | None, typer.Argument(help="Its new name.")] = None,
    workspace: Folder = HERE,
    run: Run = None,
    hide: Annotated[bool, typer.Option("--hide", help="Leave it out of lists and figures.")] = False,
    unhide: Annotated[bool, typer.Option("--unhide", help="Bring it back, with its name.")] = False,
    merge: Annotated[
        str | None, typer.Option(metavar="ID", help="Make it one with this story or lineage.")
    ] = None,
    undo: Annotated[
        bool, typer.Option("--undo", help="Take back its edits, or the edit with this id.")
    ] = False,
    format: Output = Format.table,
) -> None:
    """Name, hide or merge stories and lineages. Edits survive new data and new analyses. With no id, list them."""
    changes = text is not None or hide or unhide or merge is not None
    if (id is not None) != (changes or undo) or (changes and undo):
        raise TopictideError(
            "Give a story or lineage and what to do with it: a name, --hide, --unhide or --merge ID, or else --undo.\n"
            'For example: topictide label main/20110311T0530/S2 "Refinery fire"'
        )
    space = opened(workspace)
    if id is None:
        rows = space.edits(run=run)
    elif undo:
        rows = space.undo(id)
    else:
        rows = space.label(id, text, hide=hide, unhide=unhide, merge=merge)
    print_frame(rows, format, tz=space.calendar.tz)


@app.command(short_help="List, add or remove markers on the time axis.")
def events(
    time: Annotated[str | None, typer.Argument(help="When it happened.")] = None,
    text: Annotated[str | None, typer.Argument(help="What happened.")] = None,
    workspace: Folder = HERE,
    file: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Add the markers of a file of times and texts.")
    ] = None,
    encoding: Annotated[str, typer.Option(metavar="NAME", help="The file's encoding.")] = "utf-8",
    date_order: Annotated[
        DateOrder | None, typer.Option(help="How to read a date such as 03/04/11 in the file.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Remove the markers at TIME.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Remove all markers.")] = False,
    format: Output = Format.table,
) -> None:
    """List, add or remove the event markers that every time axis shows."""
    if sum([time is not None, file is not None, clear]) > 1 or (remove and time is None):
        raise TopictideError("Do one thing at a time: TIME TEXT, TIME --remove, --file CSV or --clear.")
    space = opened(workspace)
    if remove or clear:
        rows = space.remove_events(time, text)
    elif file:
        rows = space.import_events(file, date_order=date_order, encoding=encoding)
    else:
        rows = space.events() if time is None else space.add_event(time, text or "")
    print_frame(rows, format, tz=space.calendar.tz)
