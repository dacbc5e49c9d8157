"""A thesaurus as the graph holds it.

A run names its thesaurus as FILE@FINGERPRINT, and reads it from the graph. It therefore gives the same
topics after the file has changed or gone.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from graphstore.catalog.tables import RUNS
from graphstore.schema.concepts import BROADER, CONCEPT, THESAURUS
from graphstore.schema.corpus import TWEET
from graphstore.store import GraphStore, Part
from topictide.concepts.skos import Label, Skos, read_skos
from topictide.core.digests import digest
from topictide.core.errors import TopictideError
from topictide.core.progress import log
from topictide.core.stores import Stores

LEAST_COVERED = 0.05
"""The share of the tweets that must be in a language of the thesaurus. Fewer may be wrong guesses."""
FINGERPRINT = 12


@dataclass(frozen=True, eq=False)
class Thesaurus:
    id: str
    lang: str
    """The language that names its concepts, and that is assumed of a tweet whose own is in doubt."""
    concepts: pl.DataFrame
    broader: pl.DataFrame

    @classmethod
    def from_file(cls, workspace: Stores, path: str | Path, langs: Sequence[str] = ()) -> Thesaurus:
        """Read a SKOS file, for the workspace's tweets or for those in some languages."""
        skos = read_skos(path)
        lang = _main_language(workspace, skos, Path(path).name, [lang.lower() for lang in langs])
        id = digest([skos.labels, skos.broader, lang])[:FINGERPRINT]
        parents = {parent for _, parent in skos.broader}
        concepts = [
            (
                f"{id}/{uri}",
                id,
                uri,
                name,
                uri not in parents,
                [label.text for label in labels],
                [label.lang for label in labels],
                sum(label.kind == 0 for label in labels),
            )
            for (uri, labels), name in zip(skos.labels.items(), _names(skos, lang), strict=True)
        ]
        links = [(f"{id}/{child}", f"{id}/{parent}", id) for child, parent in skos.broader]
        rows = pl.DataFrame(concepts, CONCEPT.schema, orient="row")
        return cls(id, lang, rows, pl.DataFrame(links, BROADER.schema, orient="row"))

    @classmethod
    def from_store(cls, store: GraphStore, reference: str) -> Thesaurus:
        id = fingerprint(reference)
        if (head := store.read(THESAURUS, where={"id": [id]})).is_empty():
            raise TopictideError(
                f"The graph has lost the thesaurus {reference}.\nAnalyse again with its file."
            )
        concepts, broader = (store.read(table, where={"thesaurus": [id]}) for table in (CONCEPT, BROADER))
        return cls(id, head["lang"][0], concepts, broader)


def fingerprint(reference: str) -> str:
    return reference[-FINGERPRINT:]


def adopt(workspace: Stores, path: str | Path, langs: Sequence[str]) -> str:
    """Put a file's thesaurus in the graph, in place of any that no run uses. Return what a run calls it."""
    thesaurus, store = Thesaurus.from_file(workspace, path, langs), workspace.store
    if thesaurus.id not in store.read(THESAURUS)["id"]:
        named = (row["settings"].get("thesaurus") for row in workspace.catalog.rows(RUNS))
        used = [fingerprint(reference) for reference in named if reference]
        added = {
            THESAURUS: pl.DataFrame({"id": thesaurus.id, "lang": thesaurus.lang}),
            CONCEPT: thesaurus.concepts,
            BROADER: thesaurus.broader,
        }
        rows = {
            table: table.conform(
                pl.concat([store.read(table, where={"id" if table is THESAURUS else "thesaurus": used}), new])
            )
            for table, new in added.items()
        }
        store.write([Part(rows)])
    return f"{Path(path).name}@{thesaurus.id}"


def _main_language(workspace: Stores, skos: Skos, name: str, chosen: Collection[str]) -> str:
    """Return the tweets' commonest language among those of the labels. A label with no language fits any."""
    labelled = Counter(label.lang for labels in skos.labels.values() for label in labels)
    langs = workspace.store.read(TWEET, columns=["lang"])["lang"]
    langs = langs.filter(langs.is_in(chosen) if chosen else langs != "und")
    spoken = langs.value_counts().sort("count", "lang", descending=[True, False]).rows()
    covered = [(lang, count) for lang, count in spoken if labelled[lang] or labelled[""]]
    if not spoken:
        return labelled.most_common(1)[0][0]
    share = sum(count for _, count in covered) / len(langs)
    if share < LEAST_COVERED:
        raise TopictideError(
            f"{name} has no label in {spoken[0][0]}, the language of the tweets. "
            f"Its languages are: {', '.join(sorted(labelled))}.\n"
            "Use a thesaurus in the tweets' language, or keep to the tweets in one of its own with --lang."
        )
    if share < 0.5:
        log.warning("Only %s of the tweets are in a language in which %s has labels.", f"{share:.0%}", name)
    return covered[0][0]


def _names(skos: Skos, lang: str) -> list[str]:
    """Name each concept by its best label. Namesakes are numbered, so that topics keep them apart."""

    def fitness(label: Label) -> tuple[bool, ...]:
        return label.kind == 2, label.lang not in (lang, ""), label.kind == 1, label.lang != "en"

    names, seen = [], Counter[str]()
    for labels in skos.labels.values():
        seen[name := min(labels, key=fitness).text] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
