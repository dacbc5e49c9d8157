"""Commands that compare and name topics."""

from pathlib import Path
from typing import Annotated

import typer

from cli.options import HERE, Folder, Format, Limit, Output, Run, opened
from cli.output import print_frame, print_sections, rows_for
from topictide.errors import TopictideError
from topictide.progress import log
from topictide.readers.options import DateOrder

app = typer.Typer()

Figure = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also draw it, as .svg, .pdf, .png or .html.")
]
PAIR_COLUMNS = ("kind", "topic", "rival", "score", "label", "rival_label", "separation", "rival_denial")
EVIDENCE_COLUMNS = {
    "pair": ("kind", "label", "rival_label", "score", "returning", "crossed", "expected", "z", "overtaken"),
    "tweets": ("side", "time", "author_name", "text"),
    "course": ("slot", "side", "tweets", "share", "denial", "negation"),
    "switched": ("time", "author_name", "from_side", "to_side"),
}
SHOWN_EVIDENCE = 10


@app.command()
def rivals(
    topic: Annotated[
        str | None, typer.Argument(help="A topic or lineage, for the evidence on its pair.")
    ] = None,
    rival: Annotated[str | None, typer.Argument(help="The other side, if it has several.")] = None,
    workspace: Folder = HERE,
    run: Run = None,
    kind: Annotated[str | None, typer.Option(metavar="rivals|turn", help="Only pairs of this kind.")] = None,
    limit: Limit = None,
    figure: Figure = None,
    format: Output = Format.table,
) -> None:
    """List topics that share a subject but not their authors, and turns to denial; or show one's evidence."""
    from topictide.figures import check_ending, save
    from topictide.figures.rivals import course_figure

    if figure:
        check_ending(figure)
    space = opened(workspace)
    if topic is None:
        pairs = space.rivals(run=run, kind=kind, limit=rows_for(format, limit))
        if pairs.is_empty():
            log.info("No pair does better than shuffled authors would, and no lineage turns to denial.")
        if pairs.height or format is not Format.table:
            print_frame(pairs, format, tz=space.calendar.tz, brief=PAIR_COLUMNS)
        if not figure:
            return
        if pairs.is_empty():
            raise TopictideError(f"There is no pair to draw, so {figure} was not written.")
        evidence = space.rivalry(pairs["topic"][0], pairs["rival"][0])
    else:
        evidence = space.rivalry(topic, rival, limit=limit or SHOWN_EVIDENCE)
        cut = {"switched": evidence["switched"][: rows_for(format, limit or SHOWN_EVIDENCE)]}
        shown = evidence | cut if format is Format.table else evidence
        print_sections(shown, format, tz=space.calendar.tz, brief=EVIDENCE_COLUMNS, main="course")
    if figure:
        save(course_figure(space, evidence), figure)


@app.command()
def hierarchy(
    slot: Annotated[str, typer.Argument(help="A slot's id, or any time in it.")],
    workspace: Folder = HERE,
    run: Run = None,
    level: Annotated[
        int | None, typer.Option(metavar="N", help="Only this level: -1 is finer, 1 and above coarser.")
    ] = None,
    figure: Figure = None,
    format: Output = Format.table,
) -> None:
    """Show which of a slot's topics join as α rises, and store those levels in the graph."""
    from topictide.figures import check_ending, save
    from topictide.figures.hierarchy import hierarchy_figure

    if figure:
        check_ending(figure)
    found = opened(workspace).hierarchy(slot, run=run, level=level)
    shown = {name: rows for name, rows in found.items() if name != "sweep" or format is not Format.table}
    brief = {"subjects": ("level", "subject", "parent", "weight", "tweets", "label")}
    print_sections(shown, format, brief=brief, main="subjects")
    if figure:
        save(hierarchy_figure(found), figure)


@app.command()
def label(
    id: Annotated[str | None, typer.Argument(help="A lineage, or one of its topics.")] = None,
    text: Annotated[str | None, typer.Argument(help="Its new name.")] = None,
    workspace: Folder = HERE,
    run: Run = None,
    hide: Annotated[bool, typer.Option("--hide", help="Leave it out of lists and figures.")] = False,
    merge: Annotated[str | None, typer.Option(metavar="ID", help="Make it one with this lineage.")] = None,
    undo: Annotated[
        bool, typer.Option("--undo", help="Take back its edits, or the edit with this id.")
    ] = False,
    format: Output = Format.table,
) -> None:
    """Name, hide or merge lineages. Edits survive new data and new analyses. With no id, list them."""
    changes = text is not None or hide or merge is not None
    if (id is not None) != (changes or undo) or (changes and undo):
        raise TopictideError(
            "Give a lineage and what to do with it: a name, --hide or --merge ID, or else --undo.\n"
            'For example: topictide label main/20110311T0530/L2 "Refinery fire"'
        )
    space = opened(workspace)
    if id is None:
        rows = space.edits(run=run)
    elif undo:
        rows = space.undo(id)
    else:
        rows = space.label(id, text, hide=hide, merge=merge)
    print_frame(rows, format, tz=space.calendar.tz)


@app.command()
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
