"""Concepts where the other runs have words."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

import polars as pl

from graphstore.schema.news import MENTIONS
from graphstore.schema.topics import HAS_WORD
from topictide.analysis.settings import RunSettings
from topictide.errors import TopictideError
from topictide.runs import find_run

if TYPE_CHECKING:
    from topictide.workspace import Workspace


@dataclass(frozen=True)
class Concept:
    id: str
    name: str
    mentions: pl.DataFrame
    """The `slot` and id of each `tweet` that counts towards it."""

    @property
    def occurs(self) -> pl.DataFrame:
        return self.mentions.group_by("slot").agg(tweets=pl.len().cast(pl.Int64)).sort("slot")


def concept_settings(workspace: Workspace, run: str) -> RunSettings | None:
    """Return a run's settings if its topics are made of concepts."""
    settings = RunSettings.restore(find_run(workspace, run)["settings"])
    return None if settings.made_of == "words" else settings


def find_concept(workspace: Workspace, query: str, run: str) -> Concept | None:
    """Return the concept that a name or any label stands for in a run, or None if the query is a word there."""
    if not (settings := concept_settings(workspace, run)) or not settings.thesaurus:
        return None
    from topictide.concepts.units import annotator_for

    annotator = annotator_for(workspace.store, settings.thesaurus, workspace.lexicon)
    text = " ".join(query.split())
    named = [place for place, name in enumerate(annotator.names) if name.casefold() == text.casefold()]
    labelled = [
        concept
        for spelling in (text, text.upper())
        for match in annotator.matcher.find(spelling, annotator.lang)
        if match.end - match.start == len(spelling)
        for concept in annotator.counted(match.concept, settings.made_of)
    ]
    exact = [concept for concept in named if annotator.names[concept] == text]
    if not exact and settings.made_of == "mixed" and _is_word(workspace, text, run):
        return None
    for concept in dict.fromkeys((*exact, *named, *labelled)):
        id = annotator.ids[concept]
        if (mentions := workspace.store.read(MENTIONS, run=run, where={"concept": [id]})).height:
            return Concept(id, annotator.names[concept], mentions.select("slot", "tweet"))
    if settings.made_of == "mixed":
        return None
    raise TopictideError(
        f"Run {run} is made of {settings.made_of}, and {query!r} is none of those in its tweets.\n"
        "`topictide coverage` lists the commonest concepts. A run with --units mixed has words too."
    )


def _is_word(workspace: Workspace, text: str, run: str) -> bool:
    return workspace.store.read(HAS_WORD, run=run, columns=["word"], where={"word": [text]}).height > 0


def unit_pairs(workspace: Workspace, run: str, slot: datetime, names: list[str]) -> pl.DataFrame | None:
    """Count the tweets of a slot that hold each `word` and `other`, if the run is made of concepts."""
    if not (settings := concept_settings(workspace, run)):
        return None
    from topictide.analysis.selection import select

    held = (
        select(workspace.store, [slot], settings, workspace.lexicon)
        .select("id", word=pl.col("units").list.unique())
        .explode("word")
        .filter(pl.col("word").is_in(names))
    )
    return (
        held.join(held.rename({"word": "other"}), on="id")
        .filter(pl.col("word") < pl.col("other"))
        .group_by("word", "other")
        .agg(count=pl.len().cast(pl.Int64))
        .sort("count", "word", "other", descending=[True, False, False])
    )
