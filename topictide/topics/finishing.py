"""The pass over a whole run that follows the finding of its topics."""

from concurrent.futures import Executor
from functools import cache as once
from functools import partial
from typing import NamedTuple

import polars as pl

from graphstore.schema.rivals import RESEMBLES, RIVALS, TURNS
from graphstore.schema.stories import LINEAGE_PART_OF, STORY
from graphstore.schema.topics import ABOUT, BECOMES, LINEAGE, PART_OF, TOPIC
from graphstore.store import Part
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.core.threads import threads
from topictide.core.workers import Workers
from topictide.queries.authors.profiles import defer_profiles, marked_authors, store_profiles
from topictide.queries.stories import story_cache
from topictide.queries.topics import topic_clusters
from topictide.topics.camps.finding import held_topics, without_campaigns
from topictide.topics.camps.scanning import find_camps, first_evidence
from topictide.topics.draft import Draft
from topictide.topics.lineages import build_lineages
from topictide.topics.linking import transitions
from topictide.topics.placing import Rows, edited_lineages, hidden_with_stories
from topictide.topics.rivals.ranking import rank_rivals
from topictide.topics.rivals.resembling import resemblances
from topictide.topics.rivals.turning import find_turns
from topictide.topics.stories.blocks import block_slots, find_blocks
from topictide.topics.stories.building import build_stories


class Finished(NamedTuple):
    rows: Rows
    """Those that belong to the run as a whole."""
    parts: list[Part]
    """The parts of TELLS that change."""


def finish(
    workspace: Stores, draft: Draft, settings: RunSettings, workers: Workers, *, stored: bool = False
) -> Finished:
    """Find all that rests on a run's topics. Stories are built on the `stored` lineages, if so told."""
    with threads(workers.jobs) as pool:
        return _finish(workspace, draft, settings, pool, stored)


def _finish(workspace: Stores, draft: Draft, settings: RunSettings, pool: Executor, stored: bool) -> Finished:
    store, read, cache = (
        workspace.store,
        partial(draft.read, workspace.store),
        story_cache(workspace, draft.run),
    )
    topics = read(TOPIC)
    # Stories take longest, so the other steps leave the threads to the reading that those wait for.
    marked = once(partial(pool.submit, _marked_authors, workspace, draft, settings, topics))
    linked = once(partial(pool.submit, _linked, workspace, draft, topics))
    blocks = find_blocks(
        workspace, draft, settings, topics, lambda: marked().result(), pool, cache, [marked, linked]
    )
    marked().result()
    links, lineages, members, alike = linked().result()
    evidence = pool.submit(first_evidence, blocks, topics, alike)
    edited = edited_lineages(workspace, partial(read, ABOUT), topics, lineages, members)
    if stored:
        edited[PART_OF] = store.read(PART_OF, run=draft.run)
    stories = build_stories(workspace, draft, settings, blocks, edited, cache, pool)
    cache.prune()
    genuine = without_campaigns(topics, edited[PART_OF], stories.rows)
    camps = find_camps(
        workspace, draft.run, topics, genuine, blocks, stories.ids, alike, evidence.result(), pool
    )
    chained = topics.join(members, left_on="id", right_on="topic", maintain_order="left")
    rivals = rank_rivals(alike, chained, held_topics(store, draft, genuine, alike, camps))
    rows = {
        BECOMES: links,
        RESEMBLES: alike,
        RIVALS: rivals,
        TURNS: find_turns(store, draft, chained, genuine, links, rivals),
        **camps,
        **edited,
        **stories.rows,
        LINEAGE: hidden_with_stories(edited[LINEAGE], stories.rows[STORY], stories.rows[LINEAGE_PART_OF]),
    }
    return Finished(rows, list(stories.parts))


def _marked_authors(
    workspace: Stores, draft: Draft, settings: RunSettings, topics: pl.DataFrame
) -> pl.Series:
    """Store the profiles. Blocks do without them, so a small change to a large run leaves that to their first use."""
    changed = topics.filter(pl.col("slot").is_in(draft.changed))["tweets"].sum()
    if (
        len(block_slots(topics, settings)) > 1
        and 2 * changed < topics["tweets"].sum()
        and defer_profiles(workspace)
    ):
        return pl.Series(dtype=pl.String)
    store_profiles(workspace)
    return marked_authors(workspace)


def _linked(workspace: Stores, draft: Draft, topics: pl.DataFrame) -> tuple[pl.DataFrame, ...]:
    """Return the rows of BECOMES, LINEAGE, PART_OF and RESEMBLES."""
    links = transitions(workspace.store, draft, topics)
    lineages = build_lineages(topics, links, topic_clusters(partial(draft.read, workspace.store)))
    return links, *lineages, resemblances(workspace.store, draft, topics)
