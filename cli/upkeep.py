"""Commands that look after a workspace."""

from typing import Annotated

import typer

from cli.options import HERE, Folder, Format, Jobs, Output, opened
from cli.output import print_frame, print_record, print_sections

app = typer.Typer()


@app.command()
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


@app.command()
def status(workspace: Folder = HERE, format: Output = Format.table) -> None:
    """Show what a workspace holds, and which runs are out of date."""
    sections = opened(workspace).status()
    print_sections(sections, format, tz=sections["workspace"]["tz"][0] or "UTC")


@app.command()
def rebuild(
    workspace: Folder = HERE,
    slot: Annotated[str | None, typer.Option(metavar="WIDTH", help="A new slot width.")] = None,
    tz: Annotated[str | None, typer.Option(metavar="ZONE", help="A new zone for days to begin in.")] = None,
    jobs: Jobs = None,
) -> None:
    """Apply the word lists or a new slot width to the stored tweets, and redo every run."""
    opened(workspace).rebuild(slot=slot, tz=tz, jobs=jobs)
    typer.echo("Rebuilt.", err=True)


@app.command()
def check(workspace: Folder = HERE, jobs: Jobs = None, format: Output = Format.table) -> None:
    """Compare the catalog with the graph, and say how to mend what differs."""
    problems = opened(workspace).check(jobs=jobs)
    if problems.height or format is not Format.table:
        print_frame(problems, format)
    if problems.height:
        raise typer.Exit(1)
    typer.echo("The catalog and the graph agree.", err=True)


@app.command()
def erase(
    workspace: Folder = HERE,
    author: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="An author's id or handle. May be repeated.")
    ] = None,
    tweet: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A tweet's id. May be repeated.")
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
