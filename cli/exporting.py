"""The command that writes whole tables."""

from pathlib import Path
from typing import Annotated

import typer

from cli.options import HERE, Folder, Run, opened

app = typer.Typer()


@app.command()
def export(
    table: Annotated[
        str, typer.Argument(help="tweets, topics, assignments, transitions, lineages, rivals or graph.")
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Ends in .csv, .jsonl or .parquet; a graph in .graphml."
        ),
    ],
    workspace: Folder = HERE,
    run: Run = None,
    ids_only: Annotated[bool, typer.Option("--ids-only", help="Give of tweets only their ids.")] = False,
    pseudonyms: Annotated[
        bool,
        typer.Option("--pseudonyms", help="Put authors under pseudonyms keyed by TOPICTIDE_PSEUDONYM_KEY."),
    ] = False,
) -> None:
    """Write a table to a file."""
    path = opened(workspace).export(table, output, run=run, ids_only=ids_only, pseudonyms=pseudonyms)
    typer.echo(f"Wrote {path}.", err=True)
