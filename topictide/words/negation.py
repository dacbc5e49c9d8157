"""Which stored words negate."""

import polars as pl

from topictide.words.function_words import NEGATING_WORDS
from topictide.words.morphemes import Role, morphemes

NEGATIONS: frozenset[str] = frozenset().union(*NEGATING_WORDS.values())
"""Words that negate a neighbour: ない the word before it, most others the words after them."""


def affirmative(word: str) -> str | None:
    """The word of which this is the negative form: 降る for 降らない, but None for 降る, 危ない or "not"."""
    if not word.endswith("ない"):
        return None
    *stem, ending = morphemes(word)
    if ending.role is not Role.NEGATION or not stem or stem[-1].role is not Role.PREDICATE:
        return None
    return "".join(morpheme.surface for morpheme in stem[:-1]) + stem[-1].base


def is_negative_form(word: pl.Expr) -> pl.Expr:
    """Whether each word of a column has an `affirmative`."""

    def among(words: pl.Series) -> pl.Series:
        return words.is_in(list(filter(affirmative, words.filter(words.str.ends_with("ない")).unique())))

    return word.map_batches(among, pl.Boolean, is_elementwise=True)


def negates(word: str) -> bool:
    """Whether a stored word shows negation, by itself or in its ending."""
    return word in NEGATIONS or affirmative(word) is not None
