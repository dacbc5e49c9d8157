"""Looking after a workspace."""

import os
from pathlib import Path
from typing import Annotated, Unpack

import typer

from cli.groups import with_options
from cli.options import HERE, Files, Folder, Format, Jobs, Output, Scheduler, opened
from cli.output import print_frame, print_record, print_sections
from topictide.core.options import (
    IngestOptions,
)

app = typer.Typer()


@app.command()
@with_options
def ingest(
    files: Files,
    workspace: Folder = HERE,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how the files would be read, and store nothing.")
    ] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    format: Output = Format.table,
    **options: Unpack[IngestOptions],
) -> None:
    """Store the tweets of files, and account for every record."""
    if dry_run:
        print_sections(
            opened(workspace).preview(*files, jobs=jobs, **options), format, tz=options.get("tz") or "UTC"
        )
    else:
        print_record(opened(workspace).ingest(*files, jobs=jobs, scheduler=scheduler, **options), format)


@app.command()
def status(workspace: Folder = HERE, format: Output = Format.table) -> None:
    """Show what a workspace holds, and which runs are out of date."""
    sections = opened(workspace).status()
    print_sections(sections, format, tz=sections["workspace"]["tz"][0] or "UTC")


@app.command(short_help="Create a workspace, embedded or on servers.")
def init(
    workspace: Folder = HERE,
    graph: Annotated[
        str | None,
        typer.Option(metavar="URL", envvar="TOPICTIDE_GRAPH", help="Neo4j, as bolt://USER@HOST:7687."),
    ] = None,
    catalog: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            envvar="TOPICTIDE_CATALOG",
            help="Postgres, as postgresql://USER@HOST:5432/DATABASE.",
        ),
    ] = None,
) -> None:
    """Create a workspace, embedded or on servers. `ingest` and `run` create an embedded one themselves."""
    space = opened(workspace).init(graph=graph, catalog=catalog)
    typer.echo(
        f"The workspace in {space.folder} is ready, {'on servers' if graph else 'embedded'}.", err=True
    )


@app.command(short_help="Apply the word lists or a new slot width.")
def rebuild(
    workspace: Folder = HERE,
    slot: Annotated[str | None, typer.Option(metavar="WIDTH", help="A new slot width.")] = None,
    tz: Annotated[str | None, typer.Option(metavar="ZONE", help="A new zone for days to begin in.")] = None,
    jobs: Jobs = None,
) -> None:
    """Apply the word lists or a new slot width to the stored tweets, and redo every run."""
    opened(workspace).rebuild(slot=slot, tz=tz, jobs=jobs)
    typer.echo("Rebuilt.", err=True)


@app.command(short_help="Compare the catalog with the graph.")
def check(workspace: Folder = HERE, jobs: Jobs = None, format: Output = Format.table) -> None:
    """Compare the catalog with the graph, and say how to mend what differs."""
    problems = opened(workspace).check(jobs=jobs)
    if problems.height or format is not Format.table:
        print_frame(problems, format)
    if problems.height:
        raise typer.Exit(1)
    typer.echo("The catalog and the graph agree.", err=True)


@app.command(short_help="Copy a workspace to servers or back.")
def copy(
    to: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="The folder of the copy: new, or a workspace.")
    ],
    workspace: Folder = HERE,
    graph: Annotated[str | None, typer.Option(metavar="URL", help="Put a new copy in this Neo4j.")] = None,
    catalog: Annotated[
        str | None, typer.Option(metavar="URL", help="And its catalog in this Postgres.")
    ] = None,
    embedded: Annotated[
        bool, typer.Option("--embedded", help="Ignore TOPICTIDE_GRAPH and TOPICTIDE_CATALOG.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Discard any work that only FOLDER holds.")
    ] = False,
    format: Output = Format.table,
) -> None:
    """Copy a workspace to servers or back, skipping the slots that are there.

    A new copy of an embedded workspace goes to the servers in TOPICTIDE_GRAPH and TOPICTIDE_CATALOG, if
    they are set. A new copy of a workspace on servers is embedded.
    """
    source = opened(workspace)
    if not (embedded or source.config.graph or opened(to).exists):
        graph = graph or os.environ.get("TOPICTIDE_GRAPH") or None
        catalog = catalog or os.environ.get("TOPICTIDE_CATALOG") or None
    print_record(source.copy(to, graph=graph, catalog=catalog, replace=replace), format)
    typer.echo(f"The copy in {to} is {'on servers' if opened(to).config.graph else 'embedded'}.", err=True)


@app.command(short_help="Remove tweets or authors for good.")
def erase(
    workspace: Folder = HERE,
    author: Annotated[
        list[str] | None,
        typer.Option(
            "--author", "--authors", metavar="ID", help="An author's id or handle. May be repeated."
        ),
    ] = None,
    tweet: Annotated[
        list[str] | None,
        typer.Option("--tweet", "--tweets", metavar="ID", help="A tweet's id. May be repeated."),
    ] = None,
    notices: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="A platform's delete or compliance notices. May be repeated."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Erase. Without it, only count what would go.")] = False,
    jobs: Jobs = None,
    format: Output = Format.table,
) -> None:
    """Remove tweets or authors for good, with their retweets and all that was derived from them."""
    space = opened(workspace)
    print_record(
        space.erase(
            tweets=tweet or (), authors=author or (), notices=notices or (), dry_run=not yes, jobs=jobs
        ),
        format,
    )
    if not yes:
        typer.echo("Nothing was erased. Add --yes to erase these, which cannot be undone.", err=True)
        raise typer.Exit(1)
