"""Commands that draw."""

from typing import Annotated

import typer

from cli.options import HERE, Folder, opened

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
