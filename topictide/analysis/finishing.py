"""The pass over a whole run that follows the finding of its topics."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from graphstore.schema.rivals import RESEMBLES, RIVALS, TURNS
from graphstore.schema.tables import Table
from graphstore.schema.topics import ABOUT, BECOMES, TOPIC
from topictide import following
from topictide.analysis.draft import Draft
from topictide.analysis.linking import transitions
from topictide.clusters import topic_clusters
from topictide.edits import apply_edits
from topictide.rivals.ranking import rank_rivals
from topictide.rivals.resembling import resemblances
from topictide.rivals.turning import find_turns
from topictide.workers import Workers

if TYPE_CHECKING:
    from topictide.workspace import Workspace


def finish(workspace: Workspace, draft: Draft, workers: Workers) -> dict[Table, pl.DataFrame]:
    """Return the rows that belong to the run as a whole."""
    read = partial(draft.read, workspace.store)
    topics = read(TOPIC)
    links = transitions(workspace.config, workspace.store, draft, topics, workers)
    lineages, members = following.lineages(topics, links, topic_clusters(read))
    alike = resemblances(workspace.config, workspace.store, draft, topics, workers)
    chained = topics.join(members, left_on="id", right_on="topic", maintain_order="left")
    rivals = rank_rivals(alike, chained)
    return {
        BECOMES: links,
        RESEMBLES: alike,
        RIVALS: rivals,
        TURNS: find_turns(chained, links, rivals),
        **apply_edits(workspace, draft.run, partial(read, ABOUT), lineages, members),
    }
