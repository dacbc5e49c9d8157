"""Who disagreed."""

from typing import Annotated, Literal

import typer

from cli.options import (
    HERE,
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

PAIR_COLUMNS = ("kind", "topic", "rival", "score", "label", "rival_label", "separation", "rival_denial")
EVIDENCE_COLUMNS = {
    "pair": ("kind", "label", "rival_label", "score", "returning", "crossed", "expected", "z", "overtaken"),
    "tweets": ("side", "time", "author_name", "text"),
    "course": ("slot", "side", "tweets", "share", "denial", "negation"),
    "switched": ("time", "author_name", "from_side", "to_side"),
}
SHOWN_EVIDENCE = 10


@app.command(short_help="List topics on one subject whose authors keep apart.")
def rivals(
    topic: Annotated[
        str | None, typer.Argument(help="A topic or lineage, for the evidence on its pair.")
    ] = None,
    rival: Annotated[str | None, typer.Argument(help="The other side, if it has several.")] = None,
    workspace: Folder = HERE,
    run: Run = None,
    kind: Annotated[Literal["rivals", "turn"] | None, typer.Option(help="Only pairs of this kind.")] = None,
    limit: Limit = None,
    figure: Figure = None,
    format: Output = Format.table,
) -> None:
    """List topics that share a subject but not their authors, and turns to denial; or show one's evidence."""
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
        shown = {**evidence, **cut} if format is Format.table else evidence
        print_sections(shown, format, tz=space.calendar.tz, brief=EVIDENCE_COLUMNS, main="course")
    draw(evidence, figure)
