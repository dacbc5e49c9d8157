"""Who disagreed."""

from typing import Annotated, Literal

import typer

from cli.options import (
    HERE,
    Count,
    Figure,
    Folder,
    Format,
    Limit,
    Output,
    Run,
    opened,
)
from cli.output import draw, print_frame, print_sections, rows_for
from topictide import TopictideError
from topictide.core.progress import log

app = typer.Typer()

PAIR_COLUMNS = (
    "kind",
    "time",
    "topic",
    "rival",
    "score",
    "label",
    "rival_label",
    "separation",
    "rival_denial",
)
EVIDENCE_COLUMNS = {
    "pair": (
        "kind",
        "time",
        "label",
        "rival_label",
        "score",
        "authors",
        "on_both_sides",
        "separation",
        "z",
        "overtaken",
    ),
    "tweets": ("side", "time", "author_name", "text"),
    "course": ("slot", "side", "tweets", "share", "denial", "negation"),
    "switched": ("time", "author_name", "from_side", "to_side"),
}
SHOWN_EVIDENCE = 10
CAMP_COLUMNS = {
    "camps": ("camp", "label", "authors", "tweets", "separation", "crossed", "expected", "z"),
    "sources": ("camp", "kind", "name", "authors", "share", "other_share"),
    "authors": ("camp", "name", "relayed_by", "tweets"),
    "tweets": ("camp", "time", "author_name", "text"),
}
CLAIM_COLUMNS = ("tweet", "time", "relays", "challenged", "first_challenge", "text", "first_challenge_text")
CHALLENGE_COLUMNS = ("time", "author_name", "kind", "via", "cue", "relays", "text")
CLAIM_EVIDENCE_COLUMNS = {
    "claim": (
        "time",
        "author_name",
        "text",
        "challenged",
        "relays_before",
        "relays_after",
        "spreaders",
        "switched",
    ),
    "first_challenge": CHALLENGE_COLUMNS,
    "challenges": CHALLENGE_COLUMNS,
    "switched": ("time", "author_name", "text"),
}


@app.command(short_help="Show the groups of authors that keep apart.")
def camps(
    story: Annotated[str | None, typer.Argument(help="A story, for its camps alone.")] = None,
    workspace: Folder = HERE,
    run: Run = None,
    limit: Count = 5,
    figure: Figure = None,
    format: Output = Format.table,
) -> None:
    """Show the authors who keep apart from others who discuss the same subjects, with their words and sources."""
    space = opened(workspace)
    found = space.camps(story, run=run, limit=limit)
    if found.camps.is_empty():
        log.info("No camps: no groups of authors on one subject keep apart more than shuffled authors do.")
    # A person reads the course from the figure.
    shown = {name: rows for name, rows in found.items() if name != "course" or format is not Format.table}
    print_sections(shown, format, tz=space.calendar.tz, brief=CAMP_COLUMNS)
    draw(found, figure)


@app.command(short_help="List widely relayed tweets, and their challenges.")
def claims(
    id: Annotated[
        str | None,
        typer.Argument(help="A story, for its claims; or a claim's tweet, for all the evidence on it."),
    ] = None,
    workspace: Folder = HERE,
    sort: Annotated[
        Literal["relays", "challenged", "time"], typer.Option(help="What orders the list.")
    ] = "relays",
    limit: Limit = None,
    figure: Figure = None,
    format: Output = Format.table,
) -> None:
    """List widely relayed tweets with how they were denied or questioned; or show the evidence on one.

    It never says that a claim is false. With a list, --figure draws the most challenged claim in it.
    """
    from topictide.core.runs import is_story

    space = opened(workspace)
    if id is None or is_story(id):
        rows = space.claims(id, sort=sort, limit=rows_for(format, limit))
        if rows.is_empty():
            log.info("No tweet was relayed or challenged.")
        if rows.height or format is not Format.table:
            print_frame(rows, format, tz=space.calendar.tz, brief=CLAIM_COLUMNS)
        if not figure:
            return
        if rows.is_empty():
            raise TopictideError(f"There is no claim to draw, so {figure} was not written.")
        evidence = space.claim(rows["tweet"][rows["challenged"].arg_max() or 0])
    else:
        evidence = space.claim(id, limit=limit or SHOWN_EVIDENCE)
        shown = dict(evidence)
        if format is Format.table:
            shown |= {
                "switched": evidence.switched[: limit or SHOWN_EVIDENCE],
                "course": evidence.course.clear(),
            }
        print_sections(shown, format, tz=space.calendar.tz, brief=CLAIM_EVIDENCE_COLUMNS, main="course")
    draw(evidence, figure)


@app.command(short_help="List topics on one subject that different camps hold.")
def rivals(
    topic: Annotated[
        str | None, typer.Argument(help="A story, lineage or topic, for the evidence on its pair.")
    ] = None,
    rival: Annotated[str | None, typer.Argument(help="The other side, if it has several.")] = None,
    workspace: Folder = HERE,
    run: Run = None,
    kind: Annotated[Literal["rivals", "turn"] | None, typer.Option(help="Only pairs of this kind.")] = None,
    limit: Limit = None,
    figure: Figure = None,
    format: Output = Format.table,
) -> None:
    """List topics on one subject that different camps hold, and turns to denial; or show one's evidence."""
    space = opened(workspace)
    if topic is None:
        pairs = space.rivals(run=run, kind=kind, limit=rows_for(format, limit))
        if pairs.is_empty():
            log.info(
                "No two topics on one subject are held by different camps, and no lineage turns to denial."
            )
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
        shown = {**evidence, **cut} if format is Format.table else evidence
        print_sections(shown, format, tz=space.calendar.tz, brief=EVIDENCE_COLUMNS, main="course")
    draw(evidence, figure)
