"""What the detectors need of the stream, a word or a lineage: its words and its volume, slot by slot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics.arrays import Floats
from graphstore.schema.corpus import OCCURS
from topictide.core.cache import by_block
from topictide.core.runs import ID
from topictide.queries.topics import members
from topictide.queries.tweets import about
from topictide.studies.change import passages
from topictide.studies.change.passages import Entity
from topictide.studies.change.timeline import Timeline

BUCKETS = 1_024
"""Words are hashed into this many columns, so that one pass and a fixed width serve any vocabulary."""
KEPT = 400_000
"""About this many passages are kept, to describe the breaks with."""
WITHOUT_COPIES = pl.when(pl.col("tweets") > 0).then(pl.col("texts") / pl.col("tweets")).otherwise(1)


@dataclass(frozen=True)
class Subject:
    name: str
    """Empty for the whole stream."""
    timeline: Timeline
    contents: NDArray[np.float32]
    """Slots × buckets, without copies and with them."""
    mentions: Floats
    """Slots × 2, likewise."""
    kept: pl.DataFrame | None = None
    """Passages. The stream keeps none, since the word graph holds its counts."""
    own_words: tuple[str, ...] = ()

    @property
    def totals(self) -> Floats:
        return self.timeline.slots.select(pl.col("tokens") * WITHOUT_COPIES, all="tokens").to_numpy().clip(1)

    def words(self, slots: pl.Series) -> pl.DataFrame:
        """Return rows of `slot`, `word` and `weight`."""
        if self.kept is None:
            return _occurrences(self.timeline, slots.to_list())
        return passages.neighbours(self.passages(slots), self.own_words).select("slot", "word", "weight")

    def passages(self, slots: pl.Series, sought: Sequence[str] = ()) -> pl.DataFrame:
        """Return passages of these slots. Texts that hold none of the `sought` words may be left out."""
        if self.kept is None:
            return passages.read(self.timeline, slots, KEPT, sought)
        return self.kept.filter(pl.col("slot").is_in(slots.implode()))


def read_subject(timeline: Timeline, name: str | None) -> Subject:
    contents = np.zeros((2, timeline.slots.height, BUCKETS), np.float32)
    mentions = np.zeros((timeline.slots.height, 2))
    if name is None:
        sizes = dict(timeline.slots.select("slot", "tweets").iter_rows())
        sums = pl.concat(by_block(timeline.workspace, "contents", sizes, partial(_contents, timeline)))
        contents[:] = sums.to_numpy().T.reshape(contents.shape)
        return Subject("", timeline, contents, contents.sum(axis=2, dtype=float).T)

    entity = None if ID.fullmatch(name) else Entity.of(timeline, name)
    own, kept = entity.words if entity else (), []
    for rows in _of_entity(timeline, entity) if entity else _of_lineage(timeline, name):
        rows = passages.distinct(rows, ngrams=timeline.ngrams)
        _add(contents, timeline, passages.neighbours(rows, own))
        places = timeline.slots["slot"].search_sorted(rows["slot"]).to_numpy()
        np.add.at(mentions, places, rows.select("weight", "copies").to_numpy())
        kept.append(passages.capped(rows, max(20, KEPT // timeline.slots.height)))
    if not mentions.any():
        raise passages.unknown(name)
    if entity and timeline.ngrams and entity.counted:
        # The 1-grams count a word in full, while longer n-grams are cut off at 40 matches.
        counts = timeline.slots.join(entity.occurs, on="slot", how="left", maintain_order="left")["count"]
        mentions[:] = counts.fill_null(0).to_numpy()[:, None]
    return Subject(entity.name if entity else name, timeline, contents, mentions, pl.concat(kept), own)


def _contents(timeline: Timeline, slots: Sequence[datetime]) -> pl.DataFrame:
    """Return the stream's `contents` in some slots, with a row for each bucket of each."""
    own = replace(timeline, slots=timeline.slots.filter(pl.col("slot").is_between(slots[0], slots[-1])))
    contents = np.zeros((2, len(slots), BUCKETS), np.float32)
    for bundle in own.bundles():
        _add(contents, own, _occurrences(own, bundle))
    return pl.DataFrame({"weight": contents[0].ravel(), "copies": contents[1].ravel()})


def _of_entity(timeline: Timeline, entity: Entity) -> Iterator[pl.DataFrame]:
    texts = passages.texts(timeline, entity.occurs["slot"], of=entity)
    return (passages.mentions(rows, entity) for rows in texts)


def _of_lineage(timeline: Timeline, id: str) -> Iterator[pl.DataFrame]:
    topics = members(timeline.workspace, id)
    for rows in passages.texts(timeline, topics["slot"]):
        own = about(timeline.workspace, topics.join(rows, on="slot", how="semi"))
        yield passages.cut(rows.join(own, left_on="id", right_on="tweet", how="semi", maintain_order="left"))


def _occurrences(timeline: Timeline, slots: list[datetime]) -> pl.DataFrame:
    rows = timeline.workspace.store.read(
        OCCURS, slots=slots, columns=["slot", "word", "count", "tweets", "texts"]
    )
    return rows.select("slot", "word", weight=pl.col("count") * WITHOUT_COPIES, copies="count")


def _add(contents: NDArray[np.float32], timeline: Timeline, words: pl.DataFrame) -> None:
    places = timeline.slots["slot"].search_sorted(words["slot"]).to_numpy().astype(np.intp)
    buckets = (words["word"].hash(0) % BUCKETS).to_numpy().astype(np.intp)
    for view, column in zip(contents, ("weight", "copies"), strict=True):
        np.add.at(view.reshape(-1), places * BUCKETS + buckets, words[column].to_numpy().astype(np.float32))
