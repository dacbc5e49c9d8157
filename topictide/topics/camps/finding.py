"""Searching some texts for camps, and naming those."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics.camps.find import CampSettings, Division, Rows, find_divisions
from graphstore.schema.camps import CAMP, MEMBER_OF
from graphstore.schema.corpus import TWEET
from graphstore.schema.stories import LINEAGE_PART_OF, STORY
from graphstore.schema.tables import Table
from graphstore.schema.topics import HAS_AUTHOR
from graphstore.store import GraphStore
from topictide.core.runs import parse_id
from topictide.queries.contrast import IS_DISTINCTIVE, contrast
from topictide.topics.camps.evidence import AuthorEvidence, gather_evidence
from topictide.topics.draft import Draft
from topictide.topics.labels import label

SAME_SUBJECT = pl.col("overlap") >= 0.2
"""Two such topics are one subject, even if nothing is known of their authors."""
LABEL_TEXTS = 2_000
"""A camp is named from this many of its texts."""

ReadWords = Callable[[pl.Series], pl.DataFrame]
"""Returns the `id` and `words` of some tweets."""


class Subject(NamedTuple):
    """One or two stories, within which camps are sought."""

    stories: NDArray[np.int64]
    topics: NDArray[np.int64]
    """A lineage that is in no story stands for one. It holds those tweets of its topics that are in none."""
    lineages: list[str]

    def rows(self, texts: pl.DataFrame) -> Rows:
        """Return its places among some texts with the numbers of their `story` and `topic`."""
        inside = texts["story"].is_in(self.stories)
        return np.flatnonzero(
            inside.fill_null(texts["topic"].is_in(self.topics) if len(self.topics) else False)
        )


def without_campaigns(
    topics: pl.DataFrame, members: pl.DataFrame, stories: dict[Table, pl.DataFrame]
) -> pl.DataFrame:
    """Return the topics that are part of no campaign, given their PART_OF rows, each with its `lineage` and `story`.

    A lineage that is in no story stands for one.
    """
    campaigns = stories[STORY].filter(kind="campaign")["id"]
    return (
        topics.join(members.select("lineage", id="topic"), on="id", maintain_order="left")
        .join(stories[LINEAGE_PART_OF], on="lineage", how="left", maintain_order="left")
        .with_columns(story=pl.coalesce("story", "lineage"))
        .filter(~pl.col("story").is_in(campaigns.implode()))
    )


def search(
    store: GraphStore, prefix: str, texts: pl.DataFrame, alike: pl.DataFrame, settings: CampSettings
) -> dict[Table, pl.DataFrame]:
    """Seek camps in some texts as a whole, given RESEMBLES rows."""
    if not (known := gather_evidence(texts, alike.filter(SAME_SUBJECT))):
        return {CAMP: CAMP.empty(), MEMBER_OF: MEMBER_OF.empty()}
    return camp_tables(
        prefix, known, find_divisions(known.evidence, [], settings), [], partial(stored_words, store)
    )


def stored_words(store: GraphStore, ids: pl.Series) -> pl.DataFrame:
    return store.read(TWEET, columns=["id", "words"], where={"id": ids.to_list()})


def camp_tables(
    prefix: str,
    known: AuthorEvidence,
    found: Sequence[Division],
    subjects: Sequence[Subject],
    words: ReadWords,
) -> dict[Table, pl.DataFrame]:
    """Return the CAMP and MEMBER_OF rows of some divisions."""
    camps, members = [CAMP.empty()], [MEMBER_OF.empty()]
    for number, division in enumerate(found, start=1):
        subject = subjects[division.scope] if division.scope >= 0 else None
        own = _members(known, division, prefix, sum(map(len, camps)))
        said = (known.texts[subject.rows(known.texts)] if subject else known.texts).join(own, on="author")
        rows = own.group_by("camp").agg(authors=pl.len()).join(_labels(words, said), on="camp", how="left")
        rows = rows.with_columns(
            id="camp",
            label=pl.coalesce("label", "camp"),
            division=number,
            lineages=pl.lit(subject.lineages if subject else [], pl.List(pl.String)),
            **{
                name: round(getattr(division.crossing, name), 4)
                for name in ("separation", "z", "returning", "crossed", "expected")
            },
        )
        camps.append(CAMP.conform(rows))
        members.append(MEMBER_OF.conform(own))
    return {CAMP: pl.concat(camps), MEMBER_OF: pl.concat(members)}


def held_topics(
    store: GraphStore,
    draft: Draft,
    topics: pl.DataFrame,
    alike: pl.DataFrame,
    camps: dict[Table, pl.DataFrame],
) -> pl.DataFrame:
    """Count the `members` of each `camp`, with its `division`, in each of the `topics` that resembles another."""
    ends = topics["id"].filter(topics["id"].is_in(pl.concat([alike["topic"], alike["other"]]).implode()))
    slots = {parse_id(topic)[1] for topic in ends} if camps[CAMP].height else set()
    return (
        draft.read(store, HAS_AUTHOR, slots, ["topic", "author"])
        .filter(pl.col("topic").is_in(ends.implode()))
        .join(camps[MEMBER_OF], on="author")
        .group_by("topic", "camp")
        .agg(members=pl.len())
        .join(camps[CAMP].select("division", "lineages", camp="id"), on="camp")
        .join(topics.select("lineage", topic="id"), on="topic")
        # Camps that were found on one subject say nothing about another.
        .filter((pl.col("lineages").list.len() == 0) | pl.col("lineages").list.contains(pl.col("lineage")))
        .drop("lineages", "lineage")
    )


def _members(known: AuthorEvidence, division: Division, prefix: str, earlier: int) -> pl.DataFrame:
    """Camps are numbered from the largest, after those of `earlier` divisions."""
    rank = np.argsort(np.argsort(-np.bincount(division.camp), kind="stable")) + earlier + 1
    return pl.DataFrame(
        {
            "author": known.authors.gather(division.author),
            "camp": pl.Series([f"{prefix}/C{number}" for number in rank]).gather(division.camp),
            "weight": division.weight.round(4),
        }
    )


def _labels(read: ReadWords, said: pl.DataFrame) -> pl.DataFrame:
    """Name each camp by the words that tell it from the others. An account's name is no part of a label."""
    sample = said.sort(pl.col("id").hash()).filter(pl.int_range(pl.len()).over("camp") < LABEL_TEXTS)
    words = contrast(read(sample["id"]).join(sample, on="id").select(group="camp", items="words"))
    best = words.filter(IS_DISTINCTIVE, ~pl.col("item").str.starts_with("@")).group_by("group").agg("item")
    return pl.DataFrame(
        [(camp, label(own)) for camp, own in best.rows()],
        {"camp": pl.String, "label": pl.String},
        orient="row",
    )
