"""Commands that read files and find topics."""

from pathlib import Path
from typing import Annotated, Any

import typer

from cli.groups import FILTERS, FINDING, LANGUAGES, NGRAMS, READING, with_options
from cli.options import HERE, Folder, Format, Jobs, Output, Scheduler, Seed, opened
from cli.output import print_frame, print_record, print_sections
from cli.topics import LINEAGE_COLUMNS

app = typer.Typer()

Files = Annotated[
    list[str], typer.Argument(metavar="FILE...", help="Files or folders of posts, or - for standard input.")
]
RunName = Annotated[
    str | None, typer.Option("--run", metavar="NAME", help="The run's name. `main` by default.")
]


@app.command()
@with_options(READING, FINDING, FILTERS)
def run(
    files: Files,
    workspace: Folder = HERE,
    name: RunName = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    follow: Annotated[
        bool, typer.Option("--follow", help="Keep up with the files as they grow, until Ctrl-C.")
    ] = False,
    format: Output = Format.table,
    **options: Any,
) -> None:
    """Ingest files, find their topics and lineages, and write report.html."""
    space = opened(workspace)
    for step in space.follow(*files, run=name, jobs=jobs, scheduler=scheduler, **options) if follow else ():
        if step.stored:
            typer.echo(f"Stored {step.stored:,} new tweets.", err=True)
    lineages = space.run(*files, run=name, jobs=jobs, scheduler=scheduler, **options)
    print_frame(lineages, format, tz=space.calendar.tz, brief=LINEAGE_COLUMNS)


@app.command()
def demo(
    workspace: Folder = Path("topictide-demo"),
    lang: Annotated[str, typer.Option(metavar="ja|en", help="The story's language.")] = "ja",
    seed: Seed = 0,
    jobs: Jobs = None,
    format: Output = Format.table,
) -> None:
    """Run on a generated story: a fire, a rumour and its correction."""
    space = opened(workspace)
    print_frame(
        space.demo(lang=lang, seed=seed, jobs=jobs), format, tz=space.calendar.tz, brief=LINEAGE_COLUMNS
    )


@app.command()
@with_options(READING, NGRAMS)
def ingest(
    files: Files,
    workspace: Folder = HERE,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how the files would be read, and store nothing.")
    ] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    format: Output = Format.table,
    **options: Any,
) -> None:
    """Store the tweets of files, and account for every record."""
    if dry_run:
        print_sections(
            opened(workspace).preview(*files, jobs=jobs, **options), format, tz=options.get("tz", "UTC")
        )
    else:
        print_record(opened(workspace).ingest(*files, jobs=jobs, scheduler=scheduler, **options), format)


@app.command()
@with_options(FINDING, FILTERS, LANGUAGES)
def analyze(
    workspace: Folder = HERE,
    name: RunName = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    format: Output = Format.table,
    **options: Any,
) -> None:
    """Find each slot's topics, and follow them over time.

    Only slots whose tweets or settings have changed are analysed again. Naming a run that exists, with no
    settings, keeps the ones that it has.
    """
    print_record(opened(workspace).analyze(name, jobs=jobs, scheduler=scheduler, **options), format)
