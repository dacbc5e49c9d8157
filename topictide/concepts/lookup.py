"""Concepts where the other runs have words."""

from __future__ import annotations

from dataclasses import dataclass

import polars as pl

from graphstore.schema.news import MENTIONS
from graphstore.schema.topics import HAS_WORD
from topictide.core.errors import TopictideError
from topictide.core.runs import find_run
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.words import Lexicon


@dataclass(frozen=True)
class Concept:
    id: str
    name: str
    mentions: pl.DataFrame
    """The `slot` and id of each `tweet` that counts towards it."""

    @property
    def occurs(self) -> pl.DataFrame:
        return self.mentions.group_by("slot").agg(tweets=pl.len().cast(pl.Int64)).sort("slot")


def concept_settings(workspace: Stores, run: str) -> RunSettings | None:
    """Return a run's settings if its topics are made of concepts."""
    settings = RunSettings.restore(find_run(workspace, run)["settings"])
    return None if settings.made_of == "words" else settings


def find_concept(workspace: Stores, query: str, run: str) -> Concept | None:
    """Return the concept that a name or any label stands for in a run, or None if the query is a word there."""
    if not (settings := concept_settings(workspace, run)) or not settings.thesaurus:
        return None
    from topictide.concepts.units import annotator_for

    annotator = annotator_for(workspace.store, settings.thesaurus, Lexicon.stored(workspace))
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


def _is_word(workspace: Stores, text: str, run: str) -> bool:
    return workspace.store.read(HAS_WORD, run=run, columns=["word"], where={"word": [text]}).height > 0
