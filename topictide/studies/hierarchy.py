"""`hierarchy`: which of a slot's topics join as α rises, and into what each one divides."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from graphstore.schema.corpus import TWEET
from graphstore.schema.rivals import FINER_WITHIN, SUBJECT, WITHIN
from graphstore.schema.tables import WORDS
from graphstore.schema.topics import ABOUT, TOPIC
from graphstore.store import Part
from topictide.core.errors import TopictideError
from topictide.core.results import Result
from topictide.core.runs import consistent, find_run
from topictide.core.slots import slot_id
from topictide.core.stores import Stores
from topictide.core.threads import threads
from topictide.queries.hiding import hidden_topics
from topictide.topics.labels import label
from topictide.words.emoji import without_emoji

if TYPE_CHECKING:
    from topictide.topics.matrices import SlotMatrices

SUBJECTS = pl.Schema(
    {
        "level": pl.Int64(),
        "subject": pl.String(),
        "parent": pl.String(),
        "weight": pl.Float64(),
        "label": pl.String(),
        "tweets": pl.Int64(),
        "words": WORDS,
    }
)


class Hierarchy(Result):
    """The levels of a slot. The figure is the sweep of α and the tree of subjects."""

    levels: pl.DataFrame
    subjects: pl.DataFrame
    sweep: pl.DataFrame


def hierarchy(
    workspace: Stores,
    slot: str | datetime,
    *,
    run: str | None = None,
    level: int | None = None,
    store: bool = True,
) -> Hierarchy:
    """Return the `levels` of the slot that holds a time, their `subjects`, and the `sweep` of α.

    Level 0 is the run's topics, −1 divides them, and 1 and above join them. `level` keeps the
    subjects of one. With `store`, all go into the graph, where they stay until the slot is analysed again.

    >>> levels = workspace.hierarchy("2021-10-12T16:00", store=False).levels
    """
    store = store and not workspace.read_only
    with workspace.writing() if store else nullcontext():
        found, part = _find(workspace, slot, run)
        if store:
            workspace.store.write([part])
    if level is None:
        return found
    if level not in (known := found["levels"]["level"]):
        raise TopictideError(f"This slot has no level {level}.\nIts levels are {', '.join(map(str, known))}.")
    return replace(found, subjects=found.subjects.filter(level=level))


@consistent
def _find(workspace: Stores, time: str | datetime, name: str | None) -> tuple[Hierarchy, Part]:
    from analytics.hierarchy import ALPHAS, finer, sweep

    recorded, slot = find_run(workspace, name), workspace.find_slot(time)
    run, seed = recorded["run"], recorded["settings"]["seed"]
    topics, matrices, best = _pull(workspace, run, slot)
    with threads(None) as pool:
        dividing = pool.submit(finer, matrices.tweets, best, seed)
        swept, ids, parts = sweep(matrices.tweets, best, seed), topics["id"], dividing.result().best
    groups = {0: best} | {number: level.subject[best] for number, level in enumerate(swept.levels, 1)}
    if parts.max() > best.max():
        groups = {-1: parts} | groups
    weights = {number: level.weight[best] for number, level in enumerate(swept.levels, 1)}
    named = {
        level: topics.select("label", "tweets", "words", subject="id").with_row_index("group")
        if level == 0
        else _described(matrices, own, f"{run}/{slot_id(slot)}/S{level}.")
        for level, own in groups.items()
    }
    subjects = pl.concat(_nested(groups, weights, named))
    plateaus = {number: level.steps for number, level in enumerate(swept.levels, 1)}
    plateaus[0] = range(swept.counts.count(len(ids)))
    ranges = {level: ALPHAS[[steps[0], steps[-1]]] for level, steps in plateaus.items() if steps}
    levels = pl.DataFrame(
        [(level, rows.height, *ranges.get(level, (None, None))) for level, rows in named.items()],
        {"level": pl.Int64, "subjects": pl.Int64, "alpha": pl.Float64, "until": pl.Float64},
        orient="row",
    )
    on_plateau = {step: level for level, steps in plateaus.items() for step in steps}
    steps_taken = pl.DataFrame({"alpha": ALPHAS[: len(swept.counts)], "subjects": swept.counts}).with_columns(
        level=pl.Series([on_plateau.get(step) for step in range(len(swept.counts))], dtype=pl.Int64)
    )
    within = [
        named[number]
        .join(
            pl.DataFrame({"topic": ids, "group": level.subject, "weight": level.weight.round(6)}), on="group"
        )
        .pipe(WITHIN.conform)
        for number, level in enumerate(swept.levels, 1)
    ]
    stored = subjects.filter(pl.col("level") != 0).join(levels, on="level", maintain_order="left")
    rows = {
        SUBJECT: stored.with_columns(id="subject", rank=pl.int_range(1, pl.len() + 1).over("level")),
        WITHIN: pl.concat([WITHIN.empty(), *within]),
        FINER_WITHIN: subjects.filter(level=-1).rename({"parent": "topic"}),
    }
    part = Part({table: table.conform(own) for table, own in rows.items()}, slot, run)
    return Hierarchy(levels=levels, subjects=subjects, sweep=steps_taken), part


def _pull(workspace: Stores, run: str, slot: datetime) -> tuple[pl.DataFrame, SlotMatrices, np.ndarray]:
    """Return a slot's topics, the tweets that have one, and the number of each tweet's topic."""
    from topictide.topics.matrices import to_matrices

    store = workspace.store
    about = store.read(ABOUT, run=run, slots=[slot], columns=["tweet", "topic"])
    about = about.filter(~pl.col("topic").is_in(hidden_topics(workspace, run).implode()))
    tweets = store.read(TWEET, slots=[slot], columns=["id", "author", "words"])
    tweets = tweets.join(about, left_on="id", right_on="tweet", maintain_order="left")
    tweets = tweets.with_columns(without_emoji(pl.col("words"))).filter(pl.col("words").list.len() > 0)
    if tweets.is_empty():
        raise TopictideError(
            f"Run {run} has no topics in the slot {slot_id(slot)}.\n`topictide topics` lists the slots that have."
        )
    topics = store.read(TOPIC, run=run, slots=[slot]).filter(pl.col("id").is_in(tweets["topic"].implode()))
    best = tweets["topic"].cast(pl.Enum(topics["id"])).to_physical().cast(pl.Int32).to_numpy()
    return topics, to_matrices(tweets), best


def _described(matrices: SlotMatrices, group: np.ndarray, prefix: str) -> pl.DataFrame:
    """Name each group of tweets by its words, the largest first."""
    from analytics import features
    from analytics.hierarchy import word_shares
    from topictide.topics.describing import SHOWN_WORDS

    sizes, spelled = np.bincount(group), matrices.vocabulary
    words = word_shares(matrices.tweets, group)
    naming = features.distinctive_words(words, matrices.tweets.counts).top(2 * SHOWN_WORDS)
    rows = pl.DataFrame(
        {
            "label": [label(spelled.gather(own)) for own in naming.by_topic(len(sizes))],
            "tweets": sizes,
            "words": [spelled.gather(own) for own in words.top(SHOWN_WORDS).by_topic(len(sizes))],
        }
    )
    rows = rows.with_row_index("group").sort("tweets", descending=True, maintain_order=True)
    return rows.with_columns(subject=pl.lit(prefix) + pl.int_range(1, pl.len() + 1).cast(pl.String))


def _nested(
    groups: dict[int, np.ndarray], weights: dict[int, np.ndarray], named: dict[int, pl.DataFrame]
) -> Iterator[pl.DataFrame]:
    """Yield each level's subjects with their parents, given each tweet's group and weight at each level."""
    for level, rows in named.items():
        if level + 1 in groups:
            links = pl.DataFrame({"group": groups[level], "above": groups[level + 1]})
            by_group = links.with_columns(weight=weights.get(level + 1, 1.0)).group_by("group")
            above = named[level + 1].select(above="group", parent="subject")
            parents = by_group.agg(pl.min("above"), pl.mean("weight").round(6)).join(above, on="above")
            rows = rows.join(parents, on="group", maintain_order="left")
        else:
            rows = rows.with_columns(parent=None, weight=None)
        yield rows.with_columns(level=level).select(SUBJECTS.names()).cast(SUBJECTS)
