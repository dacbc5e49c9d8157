"""Who said it: authors, and the user's own groups."""

import typer

app = typer.Typer()
