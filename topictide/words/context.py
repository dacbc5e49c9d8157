"""Decisions that need the other texts of a slot: ambiguous languages, and which words are names."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphstore.frames import as_lists, coded, flattened
from topictide.words.language import MAYBE_CHINESE, MAYBE_JAPANESE, UNKNOWN
from topictide.words.spelling import END, FORM, LEMMA

COMMON_LANGUAGE = 0.05
"""The share of a slot's texts from which a language has its dictionary loaded. Rarer ones are often wrong guesses."""
NAME_SHARE = 0.25
"""The share of a form's uses that must have a capital inside a sentence for all of them to be a name."""


def with_languages(posts: pl.DataFrame) -> pl.DataFrame:
    """Settle the `lang` of texts in Han characters alone, and name the `dictionary` for each text's lemmas."""
    lang = pl.col("lang")
    if posts["lang"].is_in([MAYBE_CHINESE, MAYBE_JAPANESE]).any():
        lead = ((lang == "ja").cast(pl.Int64) - (lang == "zh")).sum().over("slot")
        japanese = (lead > 0) | ((lead == 0) & (lang == MAYBE_JAPANESE))
        settled = pl.when(japanese).then(pl.lit("ja")).otherwise(pl.lit("zh"))
        posts = posts.with_columns(
            lang=pl.when(lang.is_in([MAYBE_CHINESE, MAYBE_JAPANESE])).then(settled).otherwise(lang)
        )
    chosen = dictionaries(posts.group_by("slot", "lang").len())
    return posts.join(chosen, on=["slot", "lang"], how="left", nulls_equal=True, maintain_order="left")


def dictionaries(counts: pl.DataFrame) -> pl.DataFrame:
    """Name the `dictionary` for each `slot` and `lang`, given its number of distinct texts as `len`."""
    lang = pl.col("lang")
    known = pl.when(lang != UNKNOWN)
    count = known.then("len")
    main = known.then(lang).sort_by("len", "lang").drop_nulls().last().over("slot")
    own = pl.when(count >= COMMON_LANGUAGE * count.sum().over("slot")).then(lang)
    return counts.select("slot", "lang", dictionary=pl.coalesce(own, main, lang))


def with_names(words: pl.Series, readings: NDArray, slots: pl.Series) -> pl.Series:
    """Return each text's list of words, given its place among some strings of `words`, and its slot.

    An inflected word becomes its lemma. Its form stays if the slot has that as a name more often than it has the
    bare lemma. So "Stones scores" follows "a goal by Stones".
    """
    rows, tokens = flattened(words.str.split(END))
    token, spellings = coded(tokens)
    spelt = (spellings != "").to_numpy()[token]
    rows, uses = flattened(as_lists(rows[spelt], pl.Series(token[spelt]), len(words)).gather(readings))
    known = spellings.to_frame("word").with_row_index("token")
    parts = (
        pl.col("word")
        .str.strip_prefix(FORM)
        .str.split_exact(LEMMA, 1)
        .struct.rename_fields(["form", "lemma"])
    )
    known = known.with_columns(parts.struct.unnest()).with_columns(lemma=pl.coalesce("lemma", "word"))
    doubtful = (
        known.filter(pl.col("word").str.starts_with(FORM))
        .join(known.select(form="word", name="token"), on="form")
        .join(known.select(lemma="word", bare="token"), on="lemma", how="left")
    )
    stored = uses.to_numpy(writable=True)
    if doubtful.height:
        slot = (slots.rank("dense") - 1).to_numpy().astype(np.int64)[rows]
        _keep_names(stored, slot, doubtful, known.height)
    return as_lists(rows, known["lemma"].gather(stored), len(readings))


def _keep_names(tokens: NDArray, slots: NDArray, doubtful: pl.DataFrame, size: int) -> None:
    """Replace each use of a `doubtful` token by its `name`, in the slots where that is common enough."""
    name, bare = np.full((2, size), -1)
    name[doubtful["token"]], bare[doubtful["token"]] = (
        doubtful["name"],
        doubtful["bare"].cast(pl.Int64).fill_null(-1),
    )
    counted = np.zeros(size + 1, bool)
    counted[doubtful["token"]] = counted[name] = counted[bare] = True
    cells = np.sort((slots * (size + 1) + tokens)[counted[tokens]])
    at = np.flatnonzero(name[tokens] >= 0)
    asked, cell = np.unique(slots[at] * (size + 1) + tokens[at], return_inverse=True)
    token = asked % (size + 1)

    def uses(other: NDArray) -> NDArray:
        wanted = asked - token + other
        return cells.searchsorted(wanted, "right") - cells.searchsorted(wanted)

    named = uses(name[token])
    is_name = (named > uses(bare[token])) & (named >= NAME_SHARE * (named + uses(token)))
    tokens[at] = np.where(is_name, name[token], token)[cell]
