"""Finding a story, lineage or topic again after an analysis has changed the ids.

An anchor is a sample of its tweets. It matches the group that is mostly the same tweets in both directions:
the group holds most of the anchor's tweets, and those are most of the group's. Tweets that have since
extended the corpus at either end do not count, so a group may go on growing.
"""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

import msgspec
import polars as pl

from graphstore.catalog.tables import RUN_SLOTS
from graphstore.schema.corpus import TWEET
from graphstore.schema.topics import ABOUT, PART_OF, TOPIC
from topictide.core.digests import digest
from topictide.core.runs import find_run, is_story, parse_id
from topictide.core.stores import Stores
from topictide.queries.tweets import ranked_tweets

Level = Literal["story", "lineage", "topic"]
ReadAbout = Callable[[Collection[datetime]], pl.DataFrame]

SAMPLE = 1_000
"""A share of this many tweets has a standard error of at most 1.6 points."""


@dataclass(frozen=True)
class Anchor:
    level: Level
    sample: tuple[str, ...]
    tweets: int
    """How many tweets the sample stands for."""
    span: tuple[datetime, datetime]
    """The times of the corpus's first and last tweets when the sample was taken."""

    @classmethod
    def of(cls, level: Level, tweets: Collection[str], span: tuple[datetime, datetime]) -> Anchor:
        return cls(level, tuple(heapq.nsmallest(SAMPLE, tweets, key=digest)), len(tweets), span)

    @classmethod
    def restore(cls, recorded: Mapping[str, Any]) -> Anchor:
        return msgspec.convert(recorded, cls)

    def record(self) -> dict[str, Any]:
        return msgspec.json.decode(msgspec.json.encode(self))

    def among(self, stored: Collection[str]) -> Anchor:
        """Return the anchor without the tweets that are no longer stored."""
        sample = tuple(id for id in self.sample if id in stored)
        return replace(self, sample=sample, tweets=self.tweets * len(sample) // max(len(self.sample), 1))


@dataclass(frozen=True)
class Grouping:
    """How one run divides tweets among its stories, lineages or topics."""

    holders: Callable[[pl.DataFrame], pl.DataFrame]
    """Given the `id` and `slot` of some tweets, returns each `tweet` that has a `group`."""
    sizes: Callable[[datetime, datetime], Mapping[str, int]]
    """Counts each group's tweets from one time to another, both included."""


@dataclass(frozen=True)
class Overlap:
    """What some tweets share with the groups of a run."""

    tweets: float
    shared: Counter[str]
    sizes: Mapping[str, int]

    def __add__(self, other: Overlap) -> Overlap:
        return Overlap(self.tweets + other.tweets, self.shared + other.shared, {**self.sizes, **other.sizes})

    def merged(self, merges: Mapping[str, str]) -> Overlap:
        """Count each group that was merged as part of the one that it went into."""
        return Overlap(self.tweets, _summed(self.shared, merges), _summed(self.sizes, merges))

    @property
    def holder(self) -> str | None:
        """The group that holds most of the tweets."""
        return next((group for group, count in self.shared.items() if 2 * count > self.tweets), None)

    @property
    def match(self) -> str | None:
        """The holder, if these tweets are also most of its own."""
        group = self.holder
        return group if group and 2 * self.shared[group] > self.sizes.get(group, 0) else None


def _summed(counts: Mapping[str, int], merges: Mapping[str, str]) -> Counter[str]:
    totals = Counter[str]()
    for group, count in counts.items():
        totals[merges.get(group, group)] += count
    return totals


def level_of(id: str) -> Level:
    return "story" if is_story(id) else "lineage" if parse_id(id)[2] else "topic"


def anchor(workspace: Stores, id: str) -> Anchor:
    """Sample the tweets of a story, lineage or topic."""
    tweets = ranked_tweets(workspace, id)["tweet"]
    return Anchor.of(level_of(id), tweets.to_list(), analysed_span(workspace, parse_id(id)[0]))


def analysed_span(workspace: Stores, run: str) -> tuple[datetime, datetime]:
    """Return the times of the corpus's first and last tweets, without the slots that are newer than a run."""
    settings, slots = find_run(workspace, run)["settings"], set(workspace.slot_sizes())
    if not (settings["since"] or settings["until"]):
        slots = slots.intersection(row["slot"] for row in workspace.catalog.rows(RUN_SLOTS, run=run)) or slots
    times = workspace.store.read(TWEET, slots={min(slots), max(slots)}, columns=["time"])["time"]
    return times[0], times[-1]


def locate(workspace: Stores, anchors: Sequence[Anchor]) -> pl.DataFrame:
    """Return the `id` and `slot` of the sampled tweets that are stored."""
    return workspace.store.locate(
        pl.Series(sorted({id for own in anchors for id in own.sample}), dtype=pl.String)
    )


def overlaps(workspace: Stores, anchors: Sequence[Anchor], grouping: Grouping) -> list[Overlap]:
    """Estimate from each anchor's sample how many of its tweets each group holds."""
    stored = locate(workspace, anchors)
    ids, holders = set(stored["id"]), dict(grouping.holders(stored).select("tweet", "group").iter_rows())
    sizes = {span: grouping.sizes(*span) for span in {own.span for own in anchors}}
    found = []
    for own in (each.among(ids) for each in anchors):
        votes = Counter(holders[id] for id in own.sample if id in holders)
        shared = Counter(
            {group: round(count * own.tweets / len(own.sample)) for group, count in votes.items()}
        )
        found.append(Overlap(own.tweets, shared, sizes[own.span]))
    return found


def topic_grouping(
    workspace: Stores, read_about: ReadAbout, topics: pl.DataFrame, groups: pl.DataFrame
) -> Grouping:
    """Group tweets by way of their topics, given TOPIC rows and the `group` of each `topic`."""
    topics = topics.select("slot", "tweets", topic="id").join(groups, on="topic")

    def holders(tweets: pl.DataFrame) -> pl.DataFrame:
        # A few slots at a time, since the tweets may lie in hundreds of large ones.
        chunks = workspace.bundles(tweets["slot"].unique())
        wanted = pl.col("tweet").is_in(tweets["id"].implode())
        return pl.concat(read_about(own).filter(wanted) for own in chunks).join(groups, on="topic")

    def sizes(first: datetime, last: datetime) -> dict[str, int]:
        start, end = map(workspace.calendar.slot, (first, last))
        edges = workspace.store.read(TWEET, slots={start, end}, columns=["id", "slot", "time"])
        partly = holders(edges.filter(pl.col("time").is_between(first, last))).group_by("group").len("tweets")
        wholly = topics.filter(pl.col("slot").is_between(start, end, closed="none")).select("group", "tweets")
        return dict(pl.concat([wholly, partly], how="vertical_relaxed").group_by("group").sum().iter_rows())

    return Grouping(holders, sizes)


def stored_about(workspace: Stores, run: str) -> ReadAbout:
    return lambda slots: workspace.store.read(ABOUT, run=run, slots=slots)


def stored_grouping(workspace: Stores, run: str, level: Level) -> Grouping:
    """Group tweets as a published run does."""
    store = workspace.store
    groups = store.read(PART_OF, run=run).select("topic", group=level)
    topics = store.read(TOPIC, run=run, columns=["slot", "id", "tweets"])
    return topic_grouping(workspace, stored_about(workspace, run), topics, groups)
