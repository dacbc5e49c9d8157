"""Who said it: authors, and the user's own groups."""

import typer

from cli.authors import authors
from cli.crosstab import crosstab

app = typer.Typer()
app.command(short_help="List authors, show one, or find automated accounts.")(authors)
app.command(short_help="Compare your own groups: their stories and words.")(crosstab)
