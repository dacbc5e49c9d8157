"""Commands that look after a workspace."""

from typing import Annotated

import typer

from cli.options import HERE, Folder, Format, Jobs, Output, opened
from cli.output import print_sections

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
