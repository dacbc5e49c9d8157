"""A concept's labels and neighbours in its thesaurus, for the word view."""

import polars as pl

from graphstore.schema.concepts import BROADER, CONCEPT
from topictide.concepts.lookup import Concept
from topictide.explorer import Column, Panel, Visit


def thesaurus_panel(visit: Visit, concept: Concept) -> Panel:
    store = visit.workspace.store
    own = store.read(CONCEPT, where={"id": [concept.id]}).row(0, named=True)
    rows = []
    for relation, near, far in (("broader", "concept", "broader"), ("narrower", "broader", "concept")):
        others = store.read(BROADER, where={near: [concept.id]})[far].to_list()
        rows += [(relation, name) for name in store.read(CONCEPT, where={"id": others})["name"].sort()]
    rows += [
        (f"label {lang}".strip(), label) for lang, label in zip(own["langs"], own["labels"], strict=True)
    ]
    return Panel(
        "In the thesaurus",
        own["uri"],
        rows=pl.DataFrame(rows, ["relation", "name"], orient="row"),
        columns=[
            "relation",
            Column(
                "name",
                href=lambda row: (
                    None
                    if "label" in row["relation"]
                    else visit.url("/word", word=f'concept:"{row["name"]}"')
                ),
            ),
        ],
        half=True,
    )
