"""The stories of a run, from those of its blocks, its lineages and the user's edits."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial

import polars as pl

from graphstore.catalog.tables import RUNS
from graphstore.schema.edits import EDIT
from graphstore.schema.spread import FITS_STORY, STORY_FIT
from graphstore.schema.stories import LINEAGE_PART_OF, STORY
from graphstore.schema.topics import PART_OF
from graphstore.store import Part
from topictide.core.cache import Cache
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.queries.stories import stories_key
from topictide.topics.draft import Draft
from topictide.topics.placing import Rows
from topictide.topics.stories.blocks import Block, gathered
from topictide.topics.stories.editing import place_edits, with_lineage_names
from topictide.topics.stories.ids import story_ids
from topictide.topics.stories.published import Published
from topictide.topics.stories.tallies import Tally, measures, without_repeats

LEAST_PART = 0.25
"""A lineage is part of the story that holds most of its tweets, if that is at least this share."""


@dataclass(frozen=True)
class Stories:
    rows: Rows
    """STORY and LINEAGE_PART_OF as the user has edited them, and all the run's EDIT rows."""
    parts: Sequence[Part]
    """Those of TELLS that change."""
    ids: pl.Series = field(default_factory=partial(pl.Series, dtype=pl.String))
    """The id of each number that the blocks use."""


def build_stories(
    workspace: Stores,
    draft: Draft,
    settings: RunSettings,
    blocks: Sequence[Block],
    lineages: Rows,
    cache: Cache,
    pool: Executor,
) -> Stories:
    """Put the blocks' stories together. `lineages` is what `edited_lineages` returned."""
    nothing: Rows = {table: table.empty() for table in (STORY, LINEAGE_PART_OF, STORY_FIT, FITS_STORY)}
    published, stored = (
        Published.read(workspace.store, draft, blocks, cache),
        workspace.store.read(STORY, run=draft.run),
    )
    if not blocks or (names := gathered(blocks, "names").collect()).is_empty():
        return Stories(
            nothing, published.parts([], names["phrase"] if blocks else pl.Series(), stored, cache)
        )
    counted = Tally(*(gathered(blocks, name).collect() for name in Tally._fields))
    chained = lineages[PART_OF].sort("topic")["lineage"]
    topics = gathered(blocks, "topics").collect().with_columns(lineage=pl.lit(chained).gather("topic"))
    # The parts of a merged story are found apart again, and take their own ids before the merge is applied.
    holding = stored.filter(~pl.col("merged"), _keeps_ids(workspace, draft.run, settings))["id"]
    shared = published.shared(blocks).filter(pl.col("was").is_in(holding.implode()))
    found = story_ids(draft.run, counted.volumes, _lineage_shares(topics).filter("part"), shared)
    members = gathered(blocks, "members").select("time", tweet="id", story=pl.lit(found).gather("story"))
    placement = place_edits(workspace, lambda: members)
    ids = found.replace(placement.merges)
    if placement.merges:
        # Merged stories take the first of their numbers, and the last entry keeps −1 as it is.
        firsts = ids.to_frame("id").select(pl.int_range(pl.len()).alias("number"), "id")
        numbers = pl.concat([firsts.select(pl.min("number").over("id")).to_series(), pl.Series([-1])])
        names, topics, *tallies = (
            rows.with_columns(story=numbers.gather(rows["story"])) for rows in (names, topics, *counted)
        )
        counted = Tally(*tallies)
    if placement.merges or blocks[1:]:
        counted = without_repeats(counted, pool)
    shares, names = (
        _lineage_shares(topics),
        names.sort("size", maintain_order=True).unique("story", keep="last"),
    )
    main = shares.sort("part", "len", "lineage").group_by("story").agg(pl.last("lineage"))
    rows = (
        measures(counted, names.drop("size"))
        .join(main, on="story", how="left")
        .with_columns(id=pl.lit(ids).gather("story"))
    )
    rows = rows.with_columns(merged=pl.col("id").is_in(list(placement.merges.values())))
    rows = STORY.conform(placement.applied(with_lineage_names(workspace, rows, lineages)))
    # An epidemic that was fitted to a story holds only while the stories do.
    same = stored["id", "tweets"].equals(rows["id", "tweets"])
    built = {
        STORY: rows,
        LINEAGE_PART_OF: LINEAGE_PART_OF.conform(
            shares.filter("part").with_columns(story=pl.lit(ids).gather("story"))
        ),
        EDIT: EDIT.conform(pl.concat([lineages[EDIT], placement.rows])),
    }
    if blocks[1:]:
        volumes = counted.volumes.filter(pl.col("story") >= 0, pl.col("tweets") > 0)
        volumes = volumes.select("slot", pl.lit(ids).gather("story").alias("story"), "tweets")
        cache.keep(stories_key(rows), {"volumes": volumes.sort("slot", "story")})
    return Stories(({} if same else nothing) | built, published.parts(blocks, ids, rows, cache), ids)


def _lineage_shares(topics: pl.DataFrame) -> pl.DataFrame:
    """Count the tweets that each `lineage` shares with each `story`, and say whether it is `part` of it."""
    size = pl.col("len")
    return (
        topics.group_by("lineage", "story")
        .agg(size.sum())
        .with_columns(enough=size >= LEAST_PART * size.sum().over("lineage"))
        .filter(pl.col("story") >= 0)
        .sort("lineage", "len", "story")
        .with_columns(part=pl.col("enough") & pl.col("lineage").is_last_distinct())
    )


def _keeps_ids(workspace: Stores, run: str, settings: RunSettings) -> bool:
    """New settings, or an erasure, give out ids afresh."""
    recorded = [RunSettings.restore(row["settings"]) for row in workspace.catalog.rows(RUNS, run=run)]
    return recorded == [settings] and not workspace.catalog.fact("erasing")
