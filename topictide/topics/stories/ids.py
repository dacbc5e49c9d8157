"""The ids of stories, which hold when tweets are added."""

from itertools import count

import polars as pl

from topictide.core.runs import story_id

LEAST_SHARED = 0.5
"""A story keeps an earlier story's id if it holds more than this share of that story's tweets."""
FIRST_SPARE = 1_000
"""Stories that have no lineage of their own are numbered from here, above the ranks of topics."""


def story_ids(run: str, told: pl.DataFrame, parts: pl.DataFrame, earlier: pl.DataFrame) -> pl.Series:
    """Return the id of each story, by its number.

    `told` has the `id`, `slot` and `story` number of each tweet that has one, `parts` each `lineage` with its `story`,
    and `earlier` the TELLS rows of the run that is being updated. A new story is named after its first lineage.
    """
    shared = (
        earlier.select(id="tweet", was="story")
        .join(told.select("id", "story"), on="id", how="left")
        .group_by("was", "story")
        .len()
        .filter(pl.col("len") > LEAST_SHARED * pl.sum("len").over("was"), pl.col("story").is_not_null())
        .sort("len", "was")
    )
    # Where several earlier stories have become one, the largest comes last and gives its id.
    ids: dict[int, str] = dict(shared.select("story", "was").iter_rows())
    taken = {*earlier["story"].unique()}
    for lineage, story in (
        parts.sort("lineage").select(pl.col("lineage").cast(pl.String), "story").iter_rows()
    ):
        if story not in ids and (id := "/S".join(lineage.rsplit("/L", 1))) not in taken:
            ids[story] = id
    taken |= {*ids.values()}
    for story, slot in told.group_by("story", maintain_order=True).agg(pl.first("slot")).iter_rows():
        if story not in ids:
            spare = (story_id(run, slot, number) for number in count(FIRST_SPARE))
            ids[story] = next(id for id in spare if id not in taken)
            taken.add(ids[story])
    return pl.Series([ids[story] for story in range(len(ids))], dtype=pl.String)
