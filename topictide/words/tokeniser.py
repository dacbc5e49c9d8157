"""Turns a column of texts into columns of languages, words and hashtags."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

from topictide.words.language_tags import language_code
from topictide.words.lexicon import Lexicon
from topictide.words.spelling import END

if TYPE_CHECKING:
    import polars as pl

T = TypeVar("T")
NO_LEXICON = Lexicon()


def tokenise(texts: pl.Series, langs: pl.Series, lexicon: Lexicon = NO_LEXICON) -> pl.DataFrame:
    """Return `lang`, `words` and `hashtags` for each text, in order.

    `langs` holds the platform's stated language, or null. A row's result depends on no other row.
    """
    import polars as pl

    from topictide.words.cleaning import clean
    from topictide.words.language import detect
    from topictide.words.rules import rules_for

    # Retweets differ from their originals only in what cleaning removes, so copies are dropped twice.
    spelled, places = _distinct(texts.fill_null("").to_list())
    cleaned = clean(pl.Series(spelled, dtype=pl.String))[places]
    pairs, places = _distinct(zip(cleaned["text"].to_list(), langs.to_list(), strict=True))
    decided = [language_code(stated) or detect(body) for body, stated in pairs]
    read = map(rules_for(lexicon).words, (body for body, _ in pairs), decided)
    words = pl.Series([own[:-1] or None for own in read], dtype=pl.String).str.split(END).fill_null([])
    found = pl.DataFrame({"lang": pl.Series(decided, dtype=pl.String), "words": words})
    return found[places].with_columns(cleaned["hashtags"])


def _distinct(values: Iterable[T]) -> tuple[list[T], list[int]]:
    """Return the distinct values, and each value's place among them."""
    seen: dict[T, int] = {}
    places = [seen.setdefault(value, len(seen)) for value in values]
    return list(seen), places
