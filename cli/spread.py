"""Commands that find bursts and fit epidemics."""

import typer

app = typer.Typer()
