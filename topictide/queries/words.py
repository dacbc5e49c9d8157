"""From what a user types to the stored words, and the topics that hold them."""

from __future__ import annotations

import polars as pl

from graphstore.schema.corpus import OCCURS
from graphstore.schema.topics import HAS_WORD
from topictide.concepts.lookup import find_concept
from topictide.core.errors import TopictideError
from topictide.core.runs import consistent, run_name
from topictide.core.stores import Stores
from topictide.queries.topics import topic_rows
from topictide.words import Lexicon, query_forms

FEATURE_RANK = 20
"""A topic holds a word that ranks this high in it, or that no other topic of the slot uses more."""


def holds(form: tuple[str, ...]) -> pl.Expr:
    """Whether a tweet's `words` include all of these."""
    return pl.all_horizontal(pl.col("words").list.contains(word) for word in form)


def stored_form(workspace: Stores, query: str) -> tuple[tuple[str, ...], pl.DataFrame]:
    """Return the commonest way in which a word or phrase is stored, with its OCCURS rows.

    The rows of a phrase are those of its rarest word, in the slots that hold all of its words.
    """
    forms = query_forms(query, Lexicon.stored(workspace))
    rows = workspace.store.read(OCCURS, where={"word": {word for form in forms for word in form}})
    found = {
        form: rows.filter(pl.col("word").is_in(form))
        .filter(pl.len().over("slot") == len(set(form)))
        .sort("slot", "tweets", "word")
        .unique("slot", keep="first", maintain_order=True)
        for form in forms
    }
    # A term that is stored whole is a better reading than its parts.
    form = max(
        found,
        key=lambda form: (found[form].height > 0, -len(form), found[form]["tweets"].sum()),
        default=None,
    )
    if form is None or found[form].is_empty():
        raise TopictideError(
            f"No tweet holds the word {query!r}.\n"
            "Check its spelling. Function words are not stored, unless the word lists ask for them."
        )
    return form, found[form]


@consistent
def lifecycle(workspace: Stores, word: str, *, run: str | None = None) -> pl.DataFrame:
    """Return the topics that hold a word or concept, over time, with their volume and coherence.

    >>> course = workspace.lifecycle("veldmere").select("slot", "tweets", "npmi")
    """
    run = run_name(workspace, run)
    concept = find_concept(workspace, word, run)
    form, occurs = ((concept.name,), concept.occurs) if concept else stored_form(workspace, word)
    held = (
        workspace.store.read(HAS_WORD, run=run, slots=occurs["slot"].to_list(), where={"word": form})
        .group_by("topic")
        .agg(pl.min("weight"), pl.max("rank"), found=pl.len())
        .filter(pl.col("found") == len(set(form)))
    )
    use = pl.col("weight") * pl.col("tweets")
    return (
        topic_rows(workspace, run, occurs["slot"].to_list())
        .join(held.drop("found"), on="topic", maintain_order="left")
        .filter((pl.col("rank") <= FEATURE_RANK) | (use == use.max().over("slot")))
        .join(occurs.select("slot", word_tweets="tweets"), on="slot", maintain_order="left")
    )
