"""The command that sets two runs side by side."""

from pathlib import Path
from typing import Annotated

import typer

from cli.options import HERE, Folder, Format, Limit, Output, opened
from cli.output import print_sections

app = typer.Typer()

LINEAGES = 10
SHOWN = {
    "runs": ("run", "method", "slots", "topics", "lineages", "npmi", "weighted_npmi", "diversity", "seconds"),
    "lineages": ("label", "tweets", "match_label", "match_tweets", "overlap"),
    "lifecycle": ("slot", "topic", "tweets", "coherence", "npmi", "label"),
}


@app.command()
def compare(
    first: Annotated[str, typer.Argument(metavar="RUN", help="The name of a run.")],
    second: Annotated[str, typer.Argument(metavar="RUN", help="The run to compare it with.")],
    workspace: Folder = HERE,
    word: Annotated[
        str | None, typer.Option("--word", metavar="WORD", help="Add this word's life cycle in both runs.")
    ] = None,
    figure: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Draw the life cycles, or else the measures, as SVG, PDF, PNG or HTML."
        ),
    ] = None,
    limit: Limit = None,
    format: Output = Format.table,
) -> None:
    """Compare two runs: coherence, diversity, agreement and time."""
    space = opened(workspace)
    sections = space.compare(first, second, word=word, figure=figure)
    brief = dict(SHOWN)
    if format is Format.table:
        del sections["slots"]
        limit = limit or LINEAGES
        if sections["runs"]["stability"].count():
            brief["runs"] += ("stability",)
        if word:
            sections["lifecycle"] = sections["lifecycle"].sort("slot", maintain_order=True)
    sections["lineages"] = sections["lineages"][:limit]
    print_sections(sections, format, tz=space.calendar.tz, brief=brief, main="lifecycle" if word else "runs")
