"""Each story's label and headline, from a sample of its tweets."""

from collections.abc import Mapping, Sequence

import polars as pl

from graphstore.schema.corpus import TWEET
from topictide.core.bundles import bundles
from topictide.core.stores import Stores
from topictide.topics.rivals.cues import denies
from topictide.topics.stories.phrases import Sample, phrase, word_forms
from topictide.words import Lexicon
from topictide.words.cleaning import clean

MAIN, MAIN_SAMPLE, SAMPLE = 60, 150, 10
"""The first MAIN stories are named from a larger sample than the rest."""
OPENING = 300
"""Only so many characters of a long text are read."""


def name_stories(
    workspace: Stores, told: pl.DataFrame, values: Sequence[Mapping[str, float]], kinds: Sequence[str]
) -> pl.DataFrame:
    """Return the `phrase` and `headline` of each story, given its words' `values` and its kind. Main ones come first.

    `told` has each tweet's `id`, `slot`, `author`, `wording`, `follows` and `fit`, and its story's `place`.
    """
    sampled = _with_texts(workspace, _sampled(told))
    words = pl.DataFrame({"word": sorted({word for own in values for word in own})}, {"word": pl.String})
    denials = set(words.filter(denies(pl.col("word")))["word"])
    forms, rows = word_forms(sampled, Lexicon.stored(workspace)), []
    taken: set[str] = set()
    for place, ids, texts, fits in (
        sampled.group_by("place").agg("id", "text", "fit").sort("place").iter_rows()
    ):
        name = phrase(Sample(texts, values[place], kinds[place] == "event"), forms, taken, denials)
        taken.add(name.lower())
        # A list of hashtags holds many key words, so a text with the phrase, and a short one, goes first.
        scores = [
            (name.lower() in text.lower(), fit / (len(text) + OPENING / 2) / (1 + text.count("#") / 4))
            for text, fit in zip(texts, fits, strict=True)
        ]
        rows.append((name, ids[scores.index(max(scores))]))
    return pl.DataFrame(rows, {"phrase": pl.String, "headline": pl.String}, orient="row")


def _sampled(told: pl.DataFrame) -> pl.DataFrame:
    """Draw distinct texts at random, but those that follow no tweet, and each author's first, before others."""
    distinct = told.unique(["place", "wording"], keep="first").sort("wording", "place")
    again = pl.col("author").is_not_null() & ~pl.struct("place", "author").is_first_distinct()
    ordered = distinct.sort("place", again, pl.col("follows") >= 0, maintain_order=True)
    size = pl.when(pl.col("place") < MAIN).then(MAIN_SAMPLE).otherwise(SAMPLE)
    return ordered.filter(pl.int_range(pl.len()).over("place") < size).select("place", "id", "slot", "fit")


def _with_texts(workspace: Stores, sampled: pl.DataFrame) -> pl.DataFrame:
    sizes = workspace.slot_sizes()
    texts = pl.concat(
        workspace.store.read(TWEET, slots=slots, columns=["id", "text", "lang"]).join(
            sampled, on="id", how="semi"
        )
        for slots in bundles({slot: sizes[slot] for slot in sampled["slot"].unique()})
    )
    texts = texts.with_columns(clean(texts["text"].fill_null(""))["text"].str.head(OPENING))
    return sampled.join(texts, on="id", maintain_order="left")
