"""Commands for the server store."""

import typer

app = typer.Typer()
