"""Searching a whole run for camps. Those of a large run are found in a sample of its authors."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from analytics.camps.find import CampSettings, find_divisions
from graphstore.schema.camps import CAMP, MEMBER_OF
from graphstore.schema.tables import Table
from topictide.core.stores import Stores
from topictide.topics.camps.evidence import AuthorEvidence, gather_evidence, sampled
from topictide.topics.camps.extending import extended, sample_words
from topictide.topics.camps.finding import SAME_SUBJECT, Subject, camp_tables, stored_words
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
    run: str,
    topics: pl.DataFrame,
    genuine: pl.DataFrame,
    blocks: Sequence[Block],
    ids: pl.Series,
    alike: pl.DataFrame,
    known: AuthorEvidence | None,
    pool: Executor,
) -> dict[Table, pl.DataFrame]:
    """Return a run's CAMP and MEMBER_OF rows.

    `genuine` are its `topics` `without_campaigns`, `ids` those of its story numbers, and `known` its `first_evidence`.
    """
    if not known:
        return {CAMP: CAMP.empty(), MEMBER_OF: MEMBER_OF.empty()}
    if "story" not in known.texts:
        told = gathered(blocks, "members").select("id", "story").collect()
        known = replace(known, texts=known.texts.join(told, on="id", how="left", maintain_order="left"))
    subjects = [
        Subject(
            np.flatnonzero(ids.is_in(own["story"].unique().implode())),
            _numbered(own.filter(pl.col("story") == pl.col("lineage")), topics, "id")["id"].to_numpy(),
            sorted(set(own["lineage"])),
        )
        for own in _subjects(genuine, alike)
    ]
    found = find_divisions(known.evidence, [own.rows(known.texts) for own in subjects], CampSettings())
    if not (found and blocks[1:]):
        return camp_tables(run, known, found, subjects, partial(stored_words, workspace.store))
    frames, others = [block.frames for block in blocks], ~sampled(int(topics["tweets"].sum()))
    return camp_tables(
        run, *extended(known, found, subjects, frames, others, pool), subjects, partial(sample_words, frames)
    )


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
