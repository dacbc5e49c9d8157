"""Commands for the server store."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from cli.options import HERE, Folder, Format, Output, opened
from cli.output import print_frame, print_record

app = typer.Typer()


@app.command()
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


@app.command()
def cypher(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="The query, or - to read it from stdin.")],
    workspace: Folder = HERE,
    param: Annotated[
        list[str] | None,
        typer.Option("--param", "-p", metavar="NAME=VALUE", help="The value of $NAME: JSON, or else text."),
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Let the query change the database.")] = False,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The time limit. 60 by default.")
    ] = None,
    format: Output = Format.table,
) -> None:
    """Ask the graph in Neo4j a question in Cypher."""
    import polars as pl
    from msgspec import json

    parameters = dict(map(_parameter, param or ()))
    text = sys.stdin.read() if query == "-" else query
    rows = opened(workspace).cypher(text, parameters, write=write, timeout=timeout)
    numbers = [name for name, value in parameters.items() if type(value) is int]
    if rows.width and numbers and rows.is_empty():
        example = f"{numbers[0]}='\"{parameters[numbers[0]]}\"'"
        typer.echo(f"No rows. Ids and words are text: if ${numbers[0]} is one, give {example}.", err=True)
    if format is Format.json:
        print(json.encode(rows.to_dicts()).decode())
    elif rows.width:
        nested = (column for column in rows.iter_columns() if column.dtype == pl.Object)
        texts = (
            pl.Series(
                column.name, [None if value is None else json.encode(value).decode() for value in column]
            )
            for column in nested
        )
        print_frame(rows.with_columns(texts), format)


def _parameter(given: str) -> tuple[str, Any]:
    import msgspec

    name, equals, value = given.partition("=")
    if not (name and equals):
        raise typer.BadParameter(f"{given!r} is not NAME=VALUE.", param_hint="--param")
    try:
        parsed = msgspec.json.decode(value)
    except msgspec.DecodeError:
        return name, value
    # Neo4j's integers have 64 bits, so a longer one can only be an id.
    return name, value if type(parsed) is int and parsed.bit_length() > 63 else parsed
