"""Commands that compare and name topics."""

import typer

app = typer.Typer()
