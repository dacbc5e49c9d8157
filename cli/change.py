"""Commands that find change."""

import typer

app = typer.Typer()
