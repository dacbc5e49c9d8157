"""The pass over a whole run that follows the finding of its topics."""

from functools import partial

import polars as pl

from graphstore.schema.rivals import RESEMBLES, RIVALS, TURNS
from graphstore.schema.stories import LINEAGE_PART_OF, STORY, TELLS
from graphstore.schema.tables import Table
from graphstore.schema.topics import ABOUT, BECOMES, LINEAGE, PART_OF, TOPIC
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.core.workers import Workers
from topictide.queries.topics import topic_clusters
from topictide.topics.camps.finding import find_camps, held_topics, without_campaigns
from topictide.topics.draft import Draft
from topictide.topics.lineages import build_lineages
from topictide.topics.linking import transitions
from topictide.topics.placing import edited_lineages, hidden_with_stories
from topictide.topics.rivals.ranking import rank_rivals
from topictide.topics.rivals.resembling import resemblances
from topictide.topics.rivals.turning import find_turns
from topictide.topics.stories.building import build_stories


def finish(
    workspace: Stores, draft: Draft, settings: RunSettings, workers: Workers, *, stored: bool = False
) -> dict[Table, pl.DataFrame]:
    """Return the rows that belong to the run as a whole. Stories are built on the `stored` lineages, if so told."""
    read = partial(draft.read, workspace.store)
    topics = read(TOPIC)
    links = transitions(workspace.config, workspace.store, draft, topics, workers)
    lineages, members = build_lineages(topics, links, topic_clusters(read))
    alike = resemblances(workspace.store, draft, topics)
    chained = topics.join(members, left_on="id", right_on="topic", maintain_order="left")
    edited = edited_lineages(workspace, partial(read, ABOUT), topics, lineages, members)
    if stored:
        edited[PART_OF] = workspace.store.read(PART_OF, run=draft.run)
    stories = build_stories(workspace, draft, settings, topics, edited)
    genuine = without_campaigns(topics, edited[PART_OF], stories)
    camps = find_camps(workspace, draft, topics, genuine, stories[TELLS], alike)
    rivals = rank_rivals(alike, chained, held_topics(workspace.store, draft, genuine, alike, camps))
    return {
        BECOMES: links,
        RESEMBLES: alike,
        RIVALS: rivals,
        TURNS: find_turns(workspace.store, draft, chained, genuine, links, rivals),
        **camps,
        **edited,
        **stories,
        LINEAGE: hidden_with_stories(edited[LINEAGE], stories[STORY], stories[LINEAGE_PART_OF]),
    }
