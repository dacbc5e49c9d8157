"""The commands under `topictide neo4j`."""

from typing import Annotated

import typer

from cli.options import HERE, Folder, Format, Output, opened
from cli.output import print_record

app = typer.Typer(no_args_is_help=True, help="Start or stop a local Neo4j for Cypher.")


@app.command()
def start(workspace: Folder = HERE, format: Output = Format.table) -> None:
    """Start a Neo4j that mirrors the workspace. It needs Java."""
    print_record(opened(workspace).neo4j_start(), format)
    typer.echo("Neo4j is ready for `topictide cypher`. It runs until `topictide neo4j stop`.", err=True)


@app.command()
def stop(
    workspace: Folder = HERE,
    delete: Annotated[bool, typer.Option("--delete", help="Also delete its copy of the graph.")] = False,
) -> None:
    """Stop the local Neo4j."""
    opened(workspace).neo4j_stop(delete=delete)
    typer.echo("The local Neo4j is stopped.", err=True)


@app.command()
def status(workspace: Folder = HERE, format: Output = Format.table) -> None:
    """Show whether it runs, and its address for other tools."""
    print_record(opened(workspace).neo4j_status(), format)
