"""The user's edits: a list with a way back from each, and the form on a story's or lineage's page."""

import threading

import polars as pl

from topictide.explorer import Page, Panel, View, Visit
from topictide.queries.hiding import hidden_lineages
from topictide.topics import edits

KINDS = {
    "hide": ("Hidden", "Bring back", "Nothing is hidden."),
    "label": ("Renamed", "Drop the name", "Nothing is renamed."),
    "merge": ("Merged", "Take apart", "Nothing is merged."),
}
"""The title, the button and the empty text of each kind's panel."""
_ONE_AT_A_TIME = threading.Lock()
"""The second half of a double click waits for the first, and then finds nothing left to do."""


def page(visit: Visit) -> Page:
    rows = edits.edits(visit.workspace, run=visit.run).with_columns(target=pl.coalesce("story", "lineage"))
    panels = [
        Panel(
            title, rows=rows.filter(kind=kind), template="edits.html", context={"button": button}, empty=empty
        )
        for kind, (title, button, empty) in KINDS.items()
    ]
    return Page(
        "Edits",
        panels,
        lead="What you have hidden, renamed or merged. Each applies to every run that has it.",
    )


def take_back(visit: Visit) -> str | None:
    with _ONE_AT_A_TIME:
        # A number is given again once its edit is gone, so an old page must not take back a new edit.
        for row in edits.edits(visit.workspace).filter(edit=visit.text("undo")).iter_rows(named=True):
            if row["made"].isoformat() == visit.text("made"):
                edits.undo(visit.workspace, row["edit"])
    return visit.url("/edits")


def edit(visit: Visit) -> str | None:
    """Do what `rename.html` asks of the story or lineage in the address, unless that is done already."""
    workspace, id = visit.workspace, visit.text("id")
    with _ONE_AT_A_TIME:
        own = edits.edits(workspace, run=visit.run).filter(pl.coalesce("story", "lineage") == id)
        match visit.text("edit"):
            case "label" if own.filter(kind="label")["text"].last() != visit.text("label"):
                edits.label(workspace, id, visit.text("label"))
            case "hide" if "hide" not in own["kind"]:
                edits.label(workspace, id, hide=True)
            case "unhide" if "hide" in own["kind"] or id in hidden_lineages(workspace, visit.run):
                edits.label(workspace, id, unhide=True)
            case "undo" if own.height:
                edits.undo(workspace, id)
    return visit.link(id)


VIEWS = [View("/edits", page, nav="Edits", order=90, question="More", post=take_back)]
