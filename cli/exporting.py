"""Commands that give results to take away."""

import json
from pathlib import Path
from typing import Annotated

import typer

from cli.options import HERE, Folder, Format, Output, Run, opened
from cli.output import print_record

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


@app.command()
def methods(workspace: Folder = HERE, run: Run = None, format: Output = Format.table) -> None:
    """Print a methods paragraph with citations. JSON adds the run's settings, inputs and versions."""
    record = opened(workspace).methods(run=run)
    if format is Format.table:
        print(record["paragraph"], *record["references"], sep="\n\n")
    elif format is Format.json:
        print(json.dumps(record, ensure_ascii=False))
    else:
        print_record({name: record[name] for name in ("run", "paragraph", "references")}, format)
