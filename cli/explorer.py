"""Commands that draw."""

from pathlib import Path
from typing import Annotated

import typer

from cli.options import HERE, Folder, Run, opened

app = typer.Typer()


@app.command()
def explore(
    workspace: Folder = HERE,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="8765 by default, or any that is free.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the explorer in a browser.")] = True,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None, typer.Option(metavar="SECRET", envvar="TOPICTIDE_TOKEN", help="What visitors must know.")
    ] = None,
) -> None:
    """Browse topics and lineages in a browser, until Ctrl-C."""
    from topictide.explorer.serving import explore

    with explore(opened(workspace), host=host, port=port, token=token, browser=browser) as explorer:
        explorer.wait()


@app.command()
def report(
    workspace: Folder = HERE,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The workspace's report.html by default."),
    ] = None,
    run: Run = None,
    tweets: Annotated[bool, typer.Option("--tweets", help="Quote typical tweets, and name authors.")] = False,
) -> None:
    """Write a report: one HTML file that works offline."""
    from topictide.report import report

    print(report(opened(workspace), output, run=run, tweets=tweets))
