"""Where the user's edits landed in a run. The edits themselves are in the catalog."""

import polars as pl

from graphstore.schema.tables import Node

EDIT = Node(
    name="Edit",
    columns={"id": pl.String, "target": pl.String},  # the target is the id of a story or a lineage
    order=("id",),
    by_run=True,
)

TABLES = (EDIT,)
