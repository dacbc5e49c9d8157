"""Commands that work on a stored run's topics and concepts."""

import typer

app = typer.Typer()
