"""The pass over a whole run that follows the finding of its topics."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from graphstore.schema.tables import Table
from graphstore.schema.topics import BECOMES, LINEAGE, PART_OF, TOPIC
from topictide import following
from topictide.analysis.draft import Draft
from topictide.analysis.linking import transitions
from topictide.workers import Workers

if TYPE_CHECKING:
    from topictide.workspace import Workspace


def finish(workspace: Workspace, draft: Draft, workers: Workers) -> dict[Table, pl.DataFrame]:
    """Return the rows that belong to the run as a whole."""
    topics = draft.read(workspace.store, TOPIC)
    links = transitions(workspace.config, workspace.store, draft, topics, workers)
    lineages, members = following.lineages(topics, links)
    return {LINEAGE: lineages, BECOMES: links, PART_OF: members}
