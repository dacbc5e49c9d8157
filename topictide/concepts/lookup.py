"""Concepts where the other runs have words."""

from dataclasses import dataclass

import polars as pl

from graphstore.schema.concepts import MENTIONS
from topictide.core.runs import find_run
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.words import Lexicon


@dataclass(frozen=True)
class Concept:
    id: str
    name: str
    labels: tuple[str, ...]
    mentions: pl.DataFrame
    """The `slot` and id of each `tweet` that counts towards it."""
    direct: bool = True
    """False if no tweet names it, and the mentions are those of its narrower concepts."""


def concept_settings(workspace: Stores, run: str) -> RunSettings | None:
    """Return a run's settings if its topics are made of concepts."""
    settings = RunSettings.restore(find_run(workspace, run)["settings"])
    return None if settings.made_of == "words" else settings


def find_concept(workspace: Stores, label: str, run: str) -> Concept | None:
    """Return the concept that a name or label stands for in a run, in any case. It may have no mentions."""
    if not (settings := concept_settings(workspace, run)) or not settings.thesaurus:
        return None
    from topictide.concepts.units import annotator_for

    annotator = annotator_for(workspace.store, settings.thesaurus, Lexicon.stored(workspace))
    text = " ".join(label.split())
    exact = [place for place, name in enumerate(annotator.names) if name == text]
    named = [place for place, name in enumerate(annotator.names) if name.casefold() == text.casefold()]
    # The matcher also knows plurals and hyphens.
    labelled = [place for place, labels in enumerate(annotator.labels) if text.casefold() in labels] + [
        match.concept
        for spelling in (text, text.upper(), text.title())
        for match in annotator.matcher.find(spelling, annotator.lang)
        if match.end - match.start == len(spelling)
    ]
    counted = [concept for own in labelled for concept in annotator.counted(own, settings.made_of)]
    candidates = list(dict.fromkeys((*exact, *named, *counted, *labelled)))

    def with_mentions(concept: int, direct: bool) -> Concept:
        own = [concept] if direct else annotator.descendants(concept)
        rows = workspace.store.read(
            MENTIONS, run=run, where={"concept": [annotator.ids[each] for each in own]}
        )
        labels = tuple(label for each in own for label in annotator.labels[each])
        mentions = rows.select("slot", "tweet").unique(maintain_order=True)
        return Concept(annotator.ids[concept], annotator.names[concept], labels, mentions, direct)

    found = (with_mentions(concept, direct) for concept in candidates for direct in (True, False))
    mentioned = next((concept for concept in found if concept.mentions.height), None)
    return mentioned or (with_mentions(candidates[0], True) if candidates else None)
