"""Commands that work on a stored run's topics and concepts."""

from pathlib import Path
from typing import Annotated, Any

import typer

from cli.groups import FILTERS, FINDING, LANGUAGES, with_options
from cli.options import HERE, Folder, Format, Jobs, Output, Run, Scheduler, Seed, opened
from cli.output import print_frame, print_sections, rows_for
from cli.topics import LINEAGE_COLUMNS

app = typer.Typer()

Figure = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Draw it in a .svg, .pdf, .png or .html file.")
]
Count = Annotated[int, typer.Option(min=1, metavar="N", help="How many rows each list has.")]


@app.command()
@with_options(FINDING, FILTERS, LANGUAGES)
def refine(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Topics or lineages of one run.")
    ] = None,
    workspace: Folder = HERE,
    name: Annotated[
        str | None,
        typer.Option("--run", metavar="NAME", help="The new run's name. By default main.1, main.2…"),
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    format: Output = Format.table,
    **options: Any,
) -> None:
    """Find the sub-topics of topics or lineages, as a new run. With no ID, list the tree of runs.

    The new run has the settings of the old one, apart from the number of topics and any that are given.
    """
    space = opened(workspace)
    if not (ids or options or name):
        print_frame(space.refinements(), format)
        return
    done = space.refine(*ids or (), run=name, jobs=jobs, scheduler=scheduler, **options)
    typer.echo(f"Stored as run {done.run}, which is now the latest.", err=True)
    lineages = space.lineages(run=done.run, limit=rows_for(format, None))
    print_frame(lineages, format, tz=space.calendar.tz, brief=LINEAGE_COLUMNS)


@app.command()
def classify(
    texts: Annotated[
        list[str] | None, typer.Argument(metavar="[TEXT]...", help="Texts, each in quotes.")
    ] = None,
    workspace: Folder = HERE,
    file: Annotated[
        str | None,
        typer.Option(
            "--file", metavar="FILE", help="Posts, or one text on each line of a .txt file or of -."
        ),
    ] = None,
    run: Run = None,
    lang: Annotated[str | None, typer.Option(metavar="CODE", help="The language of every text.")] = None,
    least: Annotated[
        float | None, typer.Option(metavar="X", help="The confidence below which the answer is none.")
    ] = None,
    format: Output = Format.table,
) -> None:
    """Give new texts their topic and a confidence, or none if they are unrelated. Nothing is stored."""
    given = {} if least is None else {"least": least}
    rows = opened(workspace).classify(texts or (), file=file, run=run, lang=lang, **given)
    print_frame(rows, format, brief=("text", "lineage", "label", "confidence"))


@app.command()
def coverage(
    workspace: Folder = HERE,
    thesaurus: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A SKOS file to try. By default, the run's thesaurus.")
    ] = None,
    run: Run = None,
    limit: Count = 20,
    sample: Annotated[
        int, typer.Option(min=0, metavar="N", help="Also list N random matches, to check.")
    ] = 0,
    seed: Seed = 0,
    format: Output = Format.table,
) -> None:
    """Say how much of the text a thesaurus matches, and list the frequent words that it lacks."""
    space = opened(workspace)
    sections = space.coverage(thesaurus, run=run, limit=limit, sample=sample, seed=seed)
    print_sections(sections, format, tz=space.calendar.tz, main="sample" if sample else "missing")


@app.command()
def turnover(
    workspace: Folder = HERE,
    run: Run = None,
    slot: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="The slot of the transition matrix. The busiest by default."),
    ] = None,
    limit: Count = 10,
    figure: Figure = None,
    format: Output = Format.table,
) -> None:
    """List the flash and the stable lineages. JSON and --figure add new topics by slot, and a transition matrix."""
    space = opened(workspace)
    sections = space.turnover(run=run, slot=slot, limit=limit, figure=figure)
    shown = {kind: sections[kind] for kind in ("flash", "stable")} if format is Format.table else sections
    print_sections(shown, format, tz=space.calendar.tz)


@app.command()
def clusters(
    number: Annotated[
        int | None, typer.Argument(metavar="[N]", help="List this cluster's representative tweets.")
    ] = None,
    workspace: Folder = HERE,
    run: Run = None,
    figure: Figure = None,
    format: Output = Format.table,
) -> None:
    """List an embedding run's clusters. JSON and --figure add their shares over time, and the coherence sweep."""
    space = opened(workspace)
    sections = space.clusters(number, run=run, figure=figure)
    names = ("clusters", "representatives") if number is not None else ("clusters",)
    shown = {name: sections[name] for name in names} if format is Format.table else sections
    brief = {"representatives": ("rank", "time", "author_name", "text")}
    print_sections(shown, format, tz=space.calendar.tz, brief=brief, main=names[-1])
