"""Commands that draw."""

import signal
from contextlib import suppress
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
    # Ctrl-C is how this command is meant to end, so it is no failure here.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        opened(workspace).explore(host=host, port=port, token=token, browser=browser) as explorer,
    ):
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
    print(opened(workspace).report(output, run=run, tweets=tweets))
