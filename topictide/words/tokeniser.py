"""Turns a column of texts into columns of languages, words and hashtags."""

from __future__ import annotations

from typing import TYPE_CHECKING

from topictide.words.lexicon import Lexicon
from topictide.words.spelling import END

if TYPE_CHECKING:
    import polars as pl

NO_LEXICON = Lexicon()


def tokenise(texts: pl.Series, langs: pl.Series, lexicon: Lexicon = NO_LEXICON) -> pl.DataFrame:
    """Return `lang`, `words` and `hashtags` for each text, in order.

    `langs` holds the platform's stated language, or null. A row's result depends on no other row.
    """
    import polars as pl

    from topictide.words.cleaning import clean
    from topictide.words.language import code, detect
    from topictide.words.rules import rules_for

    distinct: dict[tuple[str | None, str | None], int] = {}
    rows = [
        distinct.setdefault(pair, len(distinct))
        for pair in zip(texts.to_list(), langs.to_list(), strict=True)
    ]
    cleaned = clean(pl.Series([text or "" for text, _ in distinct], dtype=pl.String))
    bodies = cleaned["text"].to_list()
    decided = [code(stated) or detect(body) for body, (_, stated) in zip(bodies, distinct, strict=True)]
    joined = [words[:-1] or None for words in map(rules_for(lexicon).words, bodies, decided)]
    words = pl.Series(joined, dtype=pl.String).str.split(END).fill_null([])
    frame = pl.DataFrame(
        {"lang": pl.Series(decided, dtype=pl.String), "words": words, "hashtags": cleaned["hashtags"]}
    )
    return frame if len(distinct) == len(rows) else frame[rows]
