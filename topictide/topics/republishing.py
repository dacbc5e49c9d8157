"""Applying the user's edits to the published runs again. No slot is analysed, so a run may be stale."""

from functools import partial

import polars as pl

from graphstore.catalog.tables import RUNS
from graphstore.schema.edits import EDIT
from graphstore.schema.stories import LINEAGE_PART_OF, STORY, TELLS
from graphstore.schema.topics import BECOMES, LINEAGE, PART_OF, TOPIC
from graphstore.store import Part
from topictide.core.runs import draft_of
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.core.threads import InTurn
from topictide.queries.authors.profiles import marked_authors
from topictide.queries.stories import story_cache
from topictide.queries.topics import topic_clusters
from topictide.topics.anchors import stored_about
from topictide.topics.draft import Draft
from topictide.topics.labels import label
from topictide.topics.placing import Rows, edited_lineages, hidden_with_stories, recorded_edits
from topictide.topics.stories.editing import place_edits, with_lineage_names


def republish(workspace: Stores, *, unmerging: bool = False) -> None:
    """Names and hidings are put on the stored rows. Merges, or `unmerging`, make those be built again."""
    merges = {edit["anchors"][0]["level"] for edit in recorded_edits(workspace) if edit["kind"] == "merge"}
    for record in workspace.catalog.rows(RUNS):
        run = record["run"]
        read = partial(workspace.store.read, run=run)
        topics, members = read(TOPIC), read(PART_OF)
        if unmerging or "lineage" in merges:
            found = found_lineages(workspace, run)
        else:
            found = _unnamed(read(LINEAGE)), members
        rows = edited_lineages(workspace, stored_about(workspace, run), topics, *found)
        stories, parts = _edited_stories(workspace, record, topics, rows, members.equals(rows[PART_OF]))
        rows |= stories
        if (inside := rows.get(LINEAGE_PART_OF)) is None:
            inside = read(LINEAGE_PART_OF)
        rows[LINEAGE] = hidden_with_stories(rows[LINEAGE], rows[STORY], inside)
        workspace.store.publish(draft_of(run), run, [], Part(rows, run=run), parts)


def found_lineages(workspace: Stores, run: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return a published run's LINEAGE and PART_OF rows as they were before any edit."""
    from topictide.topics.lineages import build_lineages

    read = partial(workspace.store.read, run=run)
    return build_lineages(read(TOPIC), read(BECOMES), topic_clusters(read))


def _unnamed(lineages: pl.DataFrame) -> pl.DataFrame:
    return lineages.with_columns(label=pl.Series(map(label, lineages["words"].to_list()), dtype=pl.String))


def _edited_stories(
    workspace: Stores, record: dict, topics: pl.DataFrame, lineages: Rows, same_lineages: bool
) -> tuple[Rows, list[Part]]:
    """Return what changes of a run's stories, as `build_stories` would make it."""
    run = record["run"]
    read = partial(workspace.store.read, run=run)
    rows, placement = (
        read(STORY),
        place_edits(workspace, lambda: read(TELLS, columns=["tweet", "story", "time"]).lazy()),
    )
    if same_lineages and not placement.merges and not rows["merged"].any():
        return {
            STORY: STORY.conform(placement.applied(with_lineage_names(workspace, rows, lineages))),
            EDIT: EDIT.conform(pl.concat([lineages[EDIT], placement.rows])),
        }, []
    from topictide.topics.stories.blocks import find_blocks
    from topictide.topics.stories.building import build_stories

    draft, cache = (
        Draft(run, topics["slot"].unique().sort().to_list(), frozenset()),
        story_cache(workspace, run),
    )
    settings, marked = RunSettings.restore(record["settings"]), partial(marked_authors, workspace)
    blocks = find_blocks(workspace, draft, settings, topics, marked, InTurn(), cache)
    stories = build_stories(workspace, draft, settings, blocks, lineages, cache, InTurn())
    return stories.rows, list(stories.parts)
