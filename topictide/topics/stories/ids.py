"""The ids of stories, which hold when tweets are added."""

from itertools import count

import polars as pl

from topictide.core.runs import story_id

LEAST_SHARED = 0.5
"""A story keeps an earlier story's id if it holds more than this share of that story's tweets."""
FIRST_SPARE = 1_000
"""Stories that have no lineage of their own are numbered from here, above the ranks of topics."""


def story_ids(run: str, volumes: pl.DataFrame, parts: pl.DataFrame, shared: pl.DataFrame) -> pl.Series:
    """Return the id of each story, by its number. A new story is named after its first lineage.

    `volumes` is a tally's, and `parts` has each `lineage` with its `story`. `shared` counts the `tweets` that have
    gone to each `story`, or to null, from each id that one `was` in the run that is being updated.
    """
    size = pl.col("tweets")
    heirs = (
        shared.group_by("was", "story")
        .agg(size.sum())
        .filter(size > LEAST_SHARED * size.sum().over("was"), pl.col("story").is_not_null())
        .sort("tweets", "was")
    )
    # Where several earlier stories have become one, the largest comes last and gives its id.
    ids: dict[int, str] = dict(heirs.select("story", "was").iter_rows())
    taken = {*shared["was"].unique()}
    for lineage, story in parts.sort("lineage").select("lineage", "story").iter_rows():
        if story not in ids and (id := "/S".join(lineage.rsplit("/L", 1))) not in taken:
            ids[story] = id
    taken |= {*ids.values()}
    nameless = volumes.filter(pl.col("story") >= 0, size > 0, ~pl.col("story").is_in(list(ids)))
    for story, slot in nameless.sort("first", "story").select("story", "slot").iter_rows():
        if story not in ids:
            spare = (story_id(run, slot, number) for number in count(FIRST_SPARE))
            ids[story] = next(id for id in spare if id not in taken)
            taken.add(ids[story])
    return pl.Series([ids[story] for story in range(len(ids))], dtype=pl.String)
