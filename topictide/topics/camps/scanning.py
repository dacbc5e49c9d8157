"""Searching a whole run for camps. A large run is read in full only if a sample of its authors shows some."""

from collections.abc import Sequence

import polars as pl

from analytics.camps.find import CampSettings
from graphstore.schema.camps import CAMP, MEMBER_OF
from graphstore.schema.tables import Table
from graphstore.schema.topics import ABOUT
from topictide.core.stores import Stores
from topictide.topics.camps.evidence import AuthorEvidence, gather_evidence, read_texts, sampled
from topictide.topics.camps.finding import SAME_SUBJECT, Subject, camp_tables, divisions
from topictide.topics.draft import Draft
from topictide.topics.stories.blocks import Block, gathered

MOST_SUBJECTS = 30


def first_evidence(
    blocks: Sequence[Block], topics: pl.DataFrame, alike: pl.DataFrame
) -> AuthorEvidence | None:
    """Gather what the blocks hold on the authors, given the run's TOPIC and RESEMBLES rows."""
    if topics["authors"].sum() < 2 * CampSettings.fewest_authors:
        return None
    texts = gathered(blocks, "evidence")
    texts = texts.filter(sampled(int(topics["tweets"].sum()))) if blocks[1:] else texts
    return gather_evidence(texts.collect(), _numbered(alike.filter(SAME_SUBJECT), topics, "topic", "other"))


def find_camps(
    workspace: Stores,
    draft: Draft,
    topics: pl.DataFrame,
    genuine: pl.DataFrame,
    blocks: Sequence[Block],
    ids: pl.Series,
    alike: pl.DataFrame,
    known: AuthorEvidence | None,
) -> dict[Table, pl.DataFrame]:
    """Return a run's CAMP and MEMBER_OF rows.

    `genuine` are its `topics` `without_campaigns`, `ids` those of its story numbers, and `known` its `first_evidence`.
    """
    if not known:
        return {CAMP: CAMP.empty(), MEMBER_OF: MEMBER_OF.empty()}
    wanted = _subjects(genuine, alike)

    def subjects(known: AuthorEvidence) -> list[Subject]:
        texts = known.texts
        if "story" not in texts:
            told = gathered(blocks, "members").select("id", "story")
            texts = texts.lazy().join(told, on="id", how="left", maintain_order="left").collect()
        story, topic, found = texts["story"], texts["topic"], []
        for own in wanted:
            # A lineage that is in no story stands for one, and holds its tweets that are in none.
            storyless = _numbered(own.filter(pl.col("story") == pl.col("lineage")), topics, "id")["id"]
            told = story.is_in(ids.is_in(own["story"].unique().implode()).arg_true().cast(pl.Int64).implode())
            rows = told.fill_null(topic.is_in(storyless.implode()) if len(storyless) else False).arg_true()
            found.append(Subject(rows.cast(pl.Int64).to_numpy(), sorted(set(own["lineage"]))))
        return found

    found = divisions(known, CampSettings(), within := subjects(known))
    if found and blocks[1:]:
        about = (
            draft.read(workspace.store, ABOUT, slots, ["tweet", "topic"])
            for slots in workspace.bundles(draft.slots)
        )
        texts = read_texts(workspace, (_numbered(rows, topics, "topic") for rows in about))
        known = (
            gather_evidence(texts, _numbered(alike.filter(SAME_SUBJECT), topics, "topic", "other")) or known
        )
        found = divisions(known, CampSettings(), within := subjects(known))
    return camp_tables(workspace.store, draft.run, known, found, within)


def _numbered(rows: pl.DataFrame, topics: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Turn the ids of topics into their places among the sorted ids."""
    if rows.is_empty():
        return rows.cast(dict.fromkeys(columns, pl.Int64))
    ids = topics["id"].sort()
    return rows.with_columns(
        ids.search_sorted(rows[column]).cast(pl.Int64).alias(column) for column in columns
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
