"""The topics of each slot that share a subject, and what their authors did.

A slot's evidence looks only backwards, and only a few slots. A new slot therefore changes little else.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from datetime import datetime

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.rivals.crossing import Posts, count_crossing
from analytics.rivals.overlap import subject_overlap
from analytics.topics import FEWEST_AUTHORS
from graphstore.schema.corpus import TWEET
from graphstore.schema.rivals import RESEMBLES
from graphstore.schema.topics import ABOUT, HAS_WORD
from graphstore.store import GraphStore
from topictide.core.bundles import bundles
from topictide.core.config import Config
from topictide.core.progress import progress
from topictide.core.workers import Workers
from topictide.topics.draft import Draft
from topictide.topics.matrices import to_matrices

# Authors are looked up in this many earlier slots, or in fewer once those hold this many tweets.
LOOK_BACK = 8
LOOK_BACK_TWEETS = 50_000
EARLIER_POSTS = 3
LEAST_OVERLAP = 0.2
MOST_PARTNERS = 3
FEWEST_ON_A_SIDE = 8
SAME_LANGUAGE = 0.5
"""Two topics whose languages overlap less than this have two audiences for a plainer reason than rivalry."""

Pairs = Mapping[datetime, list[tuple[str, str, float]]]
"""For each slot, its pairs of topics with their overlap."""


def resemblances(
    config: Config, store: GraphStore, draft: Draft, topics: pl.DataFrame, workers: Workers
) -> pl.DataFrame:
    """Return all the run's RESEMBLES rows, given all its topics."""
    slots, stale = draft.slots, set[datetime]()
    for slot in draft.changed:
        stale.update(slots[bisect_left(slots, slot) : bisect_right(slots, slot) + LOOK_BACK])
    settled = topics.filter(~pl.col("slot").is_in(stale))["id"]
    found = [store.read(RESEMBLES, run=draft.run).filter(pl.col("topic").is_in(settled.implode()))]
    sizes = dict(topics.group_by("slot").agg(pl.sum("tweets")).iter_rows())
    sides = topics.filter(
        pl.col("slot").is_in(stale),
        pl.sum("authors").over("slot") >= FEWEST_AUTHORS,
        pl.col("authors") >= FEWEST_ON_A_SIDE,
    ).filter(pl.len().over("slot") > 1)
    groups = list(bundles({slot: sizes[slot] for slot in sides["slot"].unique()}))
    tasks = (
        ComparePairs(
            config,
            draft,
            {slot: _look_back(slots, sizes, slot) for slot in group},
            sides.filter(pl.col("slot").is_in(group))["id"].to_list(),
        )
        for group in groups
    )
    with progress("Seeking rivals", "slots", sum(map(len, groups))) as advance:
        for group, rows in zip(groups, workers.map(tasks), strict=True):
            found.append(rows)
            advance(len(group))
    return RESEMBLES.conform(pl.concat(found))


def _look_back(slots: Sequence[datetime], sizes: Mapping[datetime, int], slot: datetime) -> list[datetime]:
    place, earlier, tweets = bisect_left(slots, slot), [], 0
    for before in reversed(slots[max(place - LOOK_BACK, 0) : place]):
        if tweets < LOOK_BACK_TWEETS:
            earlier.append(before)
            tweets += sizes[before]
    return earlier


@dataclass(frozen=True)
class ComparePairs:
    config: Config
    draft: Draft
    slots: Mapping[datetime, Sequence[datetime]]
    """Each slot, with the earlier ones in which to look up its authors."""
    sides: Sequence[str]
    """The topics that have authors enough."""

    def __call__(self) -> pl.DataFrame:
        with closing(self.config.open_graph()) as store:
            words = self.draft.read(store, HAS_WORD, self.slots).partition_by("slot", as_dict=True)
            sides = set(self.sides)
            pairs = {slot: own for (slot,), rows in words.items() if (own := _alike(rows, sides))}
            if not pairs:
                return RESEMBLES.empty()
            posts = self._posts(store, pairs)
        rows = list(self._compare(posts, pairs))
        return pl.DataFrame(rows, RESEMBLES.schema)

    def _posts(self, store: GraphStore, pairs: Pairs) -> pl.DataFrame:
        """Return the run's tweets by the authors of these pairs, in order of time."""
        slots = {earlier for slot in pairs for earlier in (slot, *self.slots[slot])}
        about = self.draft.read(store, ABOUT, slots, ["tweet", "topic"]).rename({"tweet": "id"})
        tweets = store.read(TWEET, slots=slots, columns=["slot", "id", "author", "lang", "words"])
        posts = tweets.drop_nulls("author").join(about, on=["slot", "id"], maintain_order="left")
        paired = pl.col("topic").is_in(_ends(pairs))
        crowded = pl.col("author").n_unique().over("slot") >= FEWEST_AUTHORS
        return posts.filter(crowded, pl.col("author").is_in(pl.col("author").filter(paired).implode()))

    def _compare(self, posts: pl.DataFrame, pairs: Pairs) -> Iterator[dict[str, object]]:
        if posts.is_empty():
            return
        tweets = to_matrices(posts).tweets
        posts = posts.select(
            "slot",
            "topic",
            pl.col("lang").fill_null("").rank("dense"),
            text=tweets.text,
            author=tweets.author,
        ).unique(["slot", "text", "author"], keep="first", maintain_order=True)
        paired = posts.filter(pl.col("topic").is_in(_ends(pairs))).partition_by("topic", as_dict=True)
        by_topic = {
            topic: np.stack([rows[name].to_numpy() for name in ("text", "author", "lang")])
            for (topic,), rows in paired.items()
        }
        for slot, own in pairs.items():
            earlier = posts.filter(pl.col("slot").is_in(self.slots[slot])).reverse()
            earlier = earlier.filter(pl.int_range(pl.len()).over("author") < EARLIER_POSTS)
            before = Posts(earlier["text"].to_numpy(), earlier["author"].to_numpy())
            for topic, other, overlap in own:
                one, two = by_topic.get(topic), by_topic.get(other)
                if one is None or two is None or not _same_language(one[2], two[2]):
                    continue
                text, author, _ = np.hstack([one, two])
                first = np.arange(len(text)) < one.shape[1]
                crossing = count_crossing(tweets.counts, Posts(text, author), first, before)
                measures = asdict(crossing) | {"overlap": overlap}
                # Rounding hides the last digits, which depend on the order of summation.
                yield {"topic": topic, "other": other} | {
                    name: round(value, 6) for name, value in measures.items()
                }


def _alike(words: pl.DataFrame, sides: set[str]) -> list[tuple[str, str, float]]:
    """Return the pairs of one slot's topics that share a subject, given its HAS_WORD rows."""
    ids = words["topic"].unique(maintain_order=True).to_list()
    cells = words["topic"].rle_id().to_numpy(), words["word"].rank("dense").to_numpy() - 1
    able = np.array([id in sides for id in ids])
    overlap = subject_overlap(csr_array((words["weight"].to_numpy(), cells))) * able * able[:, None]
    near = overlap >= np.maximum(np.sort(overlap, axis=1)[:, -MOST_PARTNERS:][:, :1], LEAST_OVERLAP)
    return [(ids[one], ids[two], overlap[one, two]) for one, two in np.argwhere(np.triu(near | near.T))]


def _ends(pairs: Pairs) -> set[str]:
    return {topic for own in pairs.values() for pair in own for topic in pair[:2]}


def _same_language(one: NDArray, other: NDArray) -> bool:
    size = max(one.max(), other.max()) + 1
    shares = [np.bincount(side, minlength=size) / len(side) for side in (one, other)]
    return np.minimum(*shares).sum() >= SAME_LANGUAGE
