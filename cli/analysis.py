"""Other analyses of the same tweets, and what they found."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

from cli.groups import with_options
from cli.options import (
    HERE,
    Count,
    Figure,
    Folder,
    Format,
    Jobs,
    Limit,
    Output,
    Reset,
    Run,
    RunName,
    Scheduler,
    Seed,
    opened,
)
from cli.output import LINEAGE_COLUMNS, draw, print_frame, print_record, print_sections, rows_for
from topictide.core.options import (
    AnalyzeOptions,
)

app = typer.Typer()

LINEAGES = 10
COMPARED_COLUMNS = {
    "runs": ("run", "method", "slots", "topics", "lineages", "npmi", "weighted_npmi", "diversity", "seconds"),
    "lineages": ("label", "tweets", "match_label", "match_tweets", "overlap"),
    "lifecycle": ("slot", "topic", "tweets", "coherence", "npmi", "label"),
}


@app.command()
@with_options
def analyze(
    workspace: Folder = HERE,
    name: RunName = None,
    reset: Reset = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    format: Output = Format.table,
    **options: Unpack[AnalyzeOptions],
) -> None:
    """Find each slot's topics, and follow them over time.

    Only slots whose tweets or settings have changed are analysed again. A run that exists keeps the
    settings that are not given.
    """
    print_record(
        opened(workspace).analyze(name, reset=reset, jobs=jobs, scheduler=scheduler, **options), format
    )


@app.command(short_help="Find the sub-topics of topics or lineages.")
@with_options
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
    **options: Unpack[AnalyzeOptions],
) -> None:
    """Find the sub-topics of topics or lineages, as a new run. With no ID, list the tree of runs.

    The new run has the settings of the old one, apart from the number of topics and any that are given.
    """
    space = opened(workspace)
    if not (ids or options or name):
        print_frame(space.refinements(), format)
        return
    done = space.refine(*ids or (), run=name, jobs=jobs, scheduler=scheduler, **options)
    typer.echo(f"Stored as run {done.run}. Give other commands --run {done.run} to read it.", err=True)
    lineages = space.lineages(run=done.run, limit=rows_for(format, None))
    print_frame(lineages, format, tz=space.calendar.tz, brief=LINEAGE_COLUMNS)


@app.command()
def compare(
    first: Annotated[str, typer.Argument(metavar="RUN", help="The name of a run.")],
    second: Annotated[str, typer.Argument(metavar="RUN", help="The run to compare it with.")],
    workspace: Folder = HERE,
    word: Annotated[
        str | None, typer.Option("--word", metavar="WORD", help="Add this word's life cycle in both runs.")
    ] = None,
    figure: Figure = None,
    limit: Limit = None,
    format: Output = Format.table,
) -> None:
    """Compare two runs: coherence, diversity, agreement and time."""
    space = opened(workspace)
    found = space.compare(first, second, word=word)
    draw(found, figure)
    sections = dict(found)
    brief = dict(COMPARED_COLUMNS)
    if format is Format.table:
        del sections["slots"]
        limit = limit or LINEAGES
        if sections["runs"]["stability"].count():
            brief["runs"] += ("stability",)
        if word:
            sections["lifecycle"] = sections["lifecycle"].sort("slot", maintain_order=True)
    sections["lineages"] = sections["lineages"][:limit]
    print_sections(sections, format, tz=space.calendar.tz, brief=brief, main="lifecycle" if word else "runs")


@app.command(short_help="Show a slot's coarser and finer topics.")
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
    found = opened(workspace).hierarchy(slot, run=run, level=level)
    shown = {name: rows for name, rows in found.items() if name != "sweep" or format is not Format.table}
    brief = {"subjects": ("level", "subject", "parent", "weight", "tweets", "label")}
    print_sections(shown, format, brief=brief, main="subjects")
    draw(found, figure)


@app.command(short_help="List an embedding run's clusters.")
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
    sections = space.clusters(number, run=run)
    draw(sections, figure)
    names = ("clusters", "representatives") if number is not None else ("clusters",)
    shown = {name: sections[name] for name in names} if format is Format.table else sections
    brief = {"representatives": ("rank", "time", "author_name", "text")}
    print_sections(shown, format, tz=space.calendar.tz, brief=brief, main=names[-1])


@app.command(short_help="Give new texts their topic.")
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


@app.command(short_help="Say what a thesaurus matches and lacks.")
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
    jobs: Jobs = None,
    format: Output = Format.table,
) -> None:
    """Say how much of the text a thesaurus matches, and list the frequent words that it lacks."""
    space = opened(workspace)
    sections = space.coverage(thesaurus, run=run, limit=limit, sample=sample, seed=seed, jobs=jobs)
    print_sections(sections, format, tz=space.calendar.tz, main="sample" if sample else "missing")
