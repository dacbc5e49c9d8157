"""Searching a run, or some of its tweets, for camps."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from analytics.camps.find import CampSettings, Division, find_divisions
from graphstore.schema.camps import CAMP, MEMBER_OF
from graphstore.schema.corpus import TWEET
from graphstore.schema.stories import LINEAGE_PART_OF, STORY
from graphstore.schema.tables import Table
from graphstore.schema.topics import ABOUT, HAS_AUTHOR
from graphstore.store import GraphStore
from topictide.core.bundles import bundles
from topictide.core.runs import parse_id
from topictide.core.stores import Stores
from topictide.queries.contrast import IS_DISTINCTIVE, contrast
from topictide.topics.camps.evidence import AuthorEvidence, gather_evidence, read_texts
from topictide.topics.draft import Draft
from topictide.topics.labels import label

MOST_SUBJECTS = 30
SAME_SUBJECT = pl.col("overlap") >= 0.2
"""Two such topics are one subject, even if nothing is known of their authors."""
LABEL_TEXTS = 2_000
"""A camp is named from this many of its texts."""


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


def find_camps(
    workspace: Stores,
    draft: Draft,
    topics: pl.DataFrame,
    genuine: pl.DataFrame,
    tells: pl.DataFrame,
    alike: pl.DataFrame,
) -> dict[Table, pl.DataFrame]:
    """Return a run's CAMP and MEMBER_OF rows, given its topics, those `without_campaigns`, TELLS and RESEMBLES."""
    store, sizes = workspace.store, dict(topics.group_by("slot").agg(pl.sum("tweets")).iter_rows())
    if topics["authors"].sum() < 2 * CampSettings.fewest_authors:
        return {CAMP: CAMP.empty(), MEMBER_OF: MEMBER_OF.empty()}
    about = (draft.read(store, ABOUT, slots, ["tweet", "topic"]) for slots in bundles(sizes))
    storyless = genuine.filter(pl.col("story") == pl.col("lineage")).select("lineage", topic="id")
    texts = (
        read_texts(workspace, about)
        .join(tells.select("story", id="tweet"), on="id", how="left", maintain_order="left")
        .join(storyless, on="topic", how="left", maintain_order="left")
        .with_columns(story=pl.coalesce("story", "lineage"))
    )
    return search(store, draft.run, texts, alike, CampSettings(), _subjects(genuine, alike))


def search(
    store: GraphStore,
    prefix: str,
    texts: pl.DataFrame,
    alike: pl.DataFrame,
    settings: CampSettings,
    subjects: Sequence[pl.DataFrame] = (),
) -> dict[Table, pl.DataFrame]:
    """Seek camps in some texts as a whole, and then in each subject, which is some stories with their lineages."""
    camps, members = [CAMP.empty()], [MEMBER_OF.empty()]
    if known := gather_evidence(texts, alike.filter(SAME_SUBJECT)):
        scopes = [known.rows_of(subject["story"]) for subject in subjects]
        for number, division in enumerate(find_divisions(known.evidence, scopes, settings), start=1):
            whole = division.scope < 0
            own = _members(known, division, prefix, sum(map(len, camps)))
            said = (known.texts if whole else known.texts[scopes[division.scope]]).join(own, on="author")
            crossing = division.crossing
            rows = (
                own.group_by("camp").agg(authors=pl.len()).join(_labels(store, said), on="camp", how="left")
            )
            rows = rows.with_columns(
                id="camp",
                label=pl.coalesce("label", "camp"),
                division=number,
                lineages=pl.lit(
                    [] if whole else sorted(set(subjects[division.scope]["lineage"])), pl.List(pl.String)
                ),
                **{
                    name: round(getattr(crossing, name), 4)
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


def _subjects(topics: pl.DataFrame, alike: pl.DataFrame) -> list[pl.DataFrame]:
    """Return the topics of the largest subjects. A subject is a story, or two whose topics resemble each other."""
    stories = topics.select("id", "story")
    pairs = (
        alike.filter(SAME_SUBJECT)
        .join(stories, left_on="topic", right_on="id")
        .join(stories, left_on="other", right_on="id")
    )
    sizes = dict(topics.group_by("story").agg(pl.min_horizontal("texts", "authors").sum()).iter_rows())
    subjects = {(story,) for story in sizes} | {
        tuple(sorted(set(ends))) for ends in pairs.select("story", "story_right").rows()
    }

    def order(subject: tuple[str, ...]) -> tuple[int, tuple[str, ...]]:
        # A pair counts by its smaller story, so that one large story does not fill the list with its partners.
        return -len(subject) * min(sizes[story] for story in subject), subject

    largest = sorted(subjects, key=order)[:MOST_SUBJECTS]
    return [
        topics.filter(pl.col("story").is_in(subject)) for subject in sorted(largest, key=len, reverse=True)
    ]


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


def _labels(store: GraphStore, said: pl.DataFrame) -> pl.DataFrame:
    """Name each camp by the words that tell it from the others. An account's name is no part of a label."""
    sample = said.sort(pl.col("id").hash()).filter(pl.int_range(pl.len()).over("camp") < LABEL_TEXTS)
    tweets = store.read(TWEET, columns=["id", "words"], where={"id": sample["id"].to_list()})
    words = contrast(tweets.join(sample, on="id").select(group="camp", items="words"))
    best = words.filter(IS_DISTINCTIVE, ~pl.col("item").str.starts_with("@")).group_by("group").agg("item")
    return pl.DataFrame(
        [(camp, label(own)) for camp, own in best.rows()],
        {"camp": pl.String, "label": pl.String},
        orient="row",
    )
