"""Results as files, as a paragraph and through Cypher."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from cli import neo4j
from cli.options import HERE, Folder, Format, Output, Run, opened
from cli.output import print_frame, print_record

app = typer.Typer()
app.add_typer(neo4j.app, name="neo4j")


@app.command()
def export(
    table: Annotated[
        str,
        typer.Argument(
            help="tweets, stories, topics, assignments, transitions, lineages, rivals, authors, interactions, "
            "claims, graph or neo4j."
        ),
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "--path",
            "-o",
            metavar="FILE",
            help="Ends in .csv, .xlsx, .jsonl or .parquet; a graph in .graphml. For neo4j, a new folder.",
        ),
    ],
    workspace: Folder = HERE,
    run: Run = None,
    ids_only: Annotated[
        bool, typer.Option("--ids-only", help="Give of tweets and authors only their ids.")
    ] = False,
    pseudonyms: Annotated[
        bool,
        typer.Option("--pseudonyms", help="Put authors under pseudonyms keyed by TOPICTIDE_PSEUDONYM_KEY."),
    ] = False,
    keep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="Give only these of your columns. With --pseudonyms, none by default."
        ),
    ] = None,
    authors: Annotated[bool, typer.Option("--authors", help="For graph: the network of authors.")] = False,
    story: Annotated[str | None, typer.Option(metavar="ID", help="For graph: one story's authors.")] = None,
) -> None:
    """Write a table to a file."""
    path = opened(workspace).export(
        cast(Any, table),
        output,
        run=run,
        ids_only=ids_only,
        pseudonyms=pseudonyms,
        keep=keep,
        authors=authors,
        story=story,
    )
    typer.echo(f"Wrote {path}.", err=True)


@app.command(short_help="Print a methods paragraph for a paper.")
def methods(workspace: Folder = HERE, run: Run = None, format: Output = Format.table) -> None:
    """Print a methods paragraph with citations. JSON adds the run's settings, inputs and versions."""
    record = opened(workspace).methods(run=run)
    if format is Format.table:
        print(record["paragraph"], *record["references"], sep="\n\n")
    elif format is Format.json:
        print(json.dumps(record, ensure_ascii=False))
    else:
        print_record({name: record[name] for name in ("run", "paragraph", "references")}, format)


@app.command()
def cypher(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="The query, or - to read it from stdin.")],
    workspace: Folder = HERE,
    param: Annotated[
        list[str] | None,
        typer.Option(
            "--param",
            "--parameters",
            "-p",
            metavar="NAME=VALUE",
            help="The value of $NAME: JSON, or else text.",
        ),
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Let the query change the database.")] = False,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The time limit. 60 by default.")
    ] = None,
    format: Output = Format.table,
) -> None:
    """Ask the graph in Neo4j a question in Cypher."""
    from msgspec import json

    from topictide.queries.cypher import nested_as_text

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
        print_frame(nested_as_text(rows), format)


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
