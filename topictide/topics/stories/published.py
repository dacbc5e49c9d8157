"""What the store holds of a run's TELLS, so that only the blocks that changed are compared and written again."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from graphstore.schema.stories import STORY, TELLS
from graphstore.schema.tables import TIME
from graphstore.store import GraphStore, Part
from topictide.core.cache import Cache
from topictide.queries.stories import stories_key
from topictide.topics.draft import Draft
from topictide.topics.stories.blocks import Block

RECORD = pl.Schema(
    {"key": pl.String(), "slot": TIME, "story": pl.Int64(), "was": pl.String(), "tweets": pl.Int64()}
)
"""For each block, its first `slot`, and the `tweets` that each `story` number has there under the id that it `was`."""


@dataclass(frozen=True)
class Published:
    run: str
    kept: pl.DataFrame
    """The RECORD of the stored blocks that still hold."""
    outdated: pl.DataFrame
    """The `slot`, `tweet` and `story` of the other stored rows."""

    @classmethod
    def read(cls, store: GraphStore, draft: Draft, blocks: Sequence[Block], cache: Cache) -> "Published":
        found = (
            cache.find(stories_key(store.read(STORY, run=draft.run)), ["record", "volumes"])
            if blocks[1:]
            else None
        )
        record = found["record"].collect() if found else RECORD.to_frame()
        holds = pl.col("key").is_in([block.key for block in blocks if block.slots[0] not in draft.changed])
        others = set(record.filter(~holds)["slot"]) if found else None
        outdated = store.read(TELLS, run=draft.run, slots=others, columns=["slot", "tweet", "story"])
        return cls(draft.run, record.filter(holds), outdated)

    def shared(self, blocks: Sequence[Block]) -> pl.DataFrame:
        """Count the stored `tweets` by the id that their story `was`, and the number of their `story` now, or null."""
        kept = self.kept.select("was", "story", "tweets")
        if self.outdated.is_empty():
            return kept
        keys = set(self.kept["key"])
        now = (block.frames["members"].select("id", "story") for block in blocks if block.key not in keys)
        pairs = self.outdated.lazy().select(id="tweet", was="story")
        pairs = pairs.join(
            pl.concat([blocks[0].frames["members"].select("id", "story").clear(), *now]), on="id", how="left"
        )
        return pl.concat([kept, pairs.group_by("was", "story").agg(tweets=pl.len().cast(pl.Int64)).collect()])

    def parts(
        self, blocks: Sequence[Block], ids: pl.Series, stories: pl.DataFrame, cache: Cache
    ) -> list[Part]:
        """Return the parts of TELLS to write with some STORY rows, given the id of each story number."""
        parts: dict[datetime, pl.DataFrame] = dict.fromkeys(
            self.outdated["slot"].unique().sort(), TELLS.empty()
        )
        records, kept = [RECORD.to_frame()], self.kept.partition_by("key", as_dict=True)
        for block in blocks:
            record = kept.get((block.key,))
            if record is None or not record["was"].equals(ids.gather(record["story"])):
                members = block.frames["members"].collect()
                parts[block.slots[0]] = _tells(members, ids)
                record = (
                    members["story"]
                    .value_counts(name="tweets")
                    .with_columns(
                        key=pl.lit(block.key), slot=pl.lit(block.slots[0]), was=pl.lit(ids).gather("story")
                    )
                )
            records.append(record.select(RECORD.names()).cast(RECORD))
        if blocks[1:]:
            cache.keep(stories_key(stories), {"record": pl.concat(records)})
        return [Part({TELLS: rows}, slot, self.run) for slot, rows in parts.items()]


def _tells(members: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """The members are in order of time and id, so sorting by the ids' ranks gives the table's order."""
    rows = members.select(
        "time", "author", "weight", "story", tweet="id", rank=ids.rank("min").gather(members["story"])
    )
    return TELLS.conform(
        rows.sort("rank", maintain_order=True).with_columns(story=pl.lit(ids).gather("story")), ordered=True
    )
