"""A run's stored camps, and their members."""

import polars as pl

from graphstore.schema.camps import CAMP, MEMBER_OF
from topictide.core.runs import run_name
from topictide.core.stores import Stores


def camp_rows(workspace: Stores, run: str | None = None) -> pl.DataFrame:
    """Return a run's camps, by division and then the largest first."""
    rows = workspace.store.read(CAMP, run=run_name(workspace, run)).rename({"id": "camp"})
    return rows.sort("division", "authors", "camp", descending=[False, True, False])


def author_camps(workspace: Stores, run: str | None = None) -> pl.DataFrame:
    """Return `author`, `camp` and `weight` for each author who is in a camp. Nobody is in two."""
    return workspace.store.read(MEMBER_OF, run=run_name(workspace, run))
