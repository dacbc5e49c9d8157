"""Takes out of a text what is not its own wording: retweet marks, links, entities and a cut-off last word."""

from collections.abc import Callable
from functools import cache

import polars as pl

from topictide.words.spelling import APOSTROPHES, HAN, KATAKANA, LONGEST_KEY, UNSPACED, VARIANTS

# Some archives have had their mentions removed, which leaves "RT : ".
RETWEET = r"^(?:\s*RT(?:\s*@[\w.@-]+\s*:?|\s*:|\s+[A-Za-z0-9_]+:\s))+\s*"
LINK = (
    r"(?i-u:https?:/[!-~]*|\bwww\.[a-z0-9-]+\.[!-~]+|\b[a-z0-9][a-z0-9.-]*\.[a-z]{2,6}/[!-~]*"
    r"|\b[a-z0-9._+-]+@[a-z0-9-]+\.[a-z][a-z.]+"
    # What is left of a short link in archives that removed the host.
    r"|\B/[a-z0-9]{10}\b)…?"
)
# A reply's addressees and a credit say who is spoken to or quoted, not what about.
_ADDRESS = r"^(?:\s*@[A-Za-z0-9_@.-]+:?)+|(?-u:\b)(?:RT|MT|[Vv]ia|vía|cc):? ?@[A-Za-z0-9_]+"
_LAST_WORD = rf"(?:[#@]?[\w'&&[^{UNSPACED}]]+|#\w+|[{HAN}]+|[{KATAKANA}ー]+)"
_CUT = rf"{_LAST_WORD}…\s*$"
_CUT_WITH_DOTS = rf"{_LAST_WORD} ?\.\.\.(?:\s*https?:/\S*)*\s*$"
# Authors type three dots too, so those mark a cut only in a text that nears the limit of 140 characters.
_SHORTEST_CUT = 12
_SHORTEST_CUT_WITH_DOTS = 115
_UNSEEN = (
    r"[\u00ad\u0640\u064b-\u0652\u200e\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff\p{Emoji_Modifier}]"
)
"""Marks that make no other word: soft hyphens, Arabic vowels, directions of writing, and skin tones."""
_UNUSUAL = "[^\x00-\x7f“”‘’«»–—•…à-ÿЀ-џ、。「」ぁ-ゖァ-ー一-鿿가-힣🌀-🏺🐀-\U0001faff]"
"""Any character but the commonest of those that NFKC, _UNSEEN and VARIANTS leave as they are, and "…"."""
# A joiner matters only between emoji.
_INVISIBLE = rf"{_UNSEEN}|\u200d(\p{{L}})"
# Weibo closes a hashtag with a second #.
_HASHTAG = rf"#[\w·&&[^ぁ-ヺ]]*[{HAN}][\w·-]*#|#\w*\p{{L}}\w*"
_CONTROL = r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u200b™\p{Noncharacter_Code_Point}]"
# A text that was escaped twice spells its emoji and line breaks out.
_ESCAPE = r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|x[0-9a-f]{2}|[nr])"
_ENTITIES = {
    "&amp;": "&",
    "&lt;": "<",
    "&gt;": ">",
    "&quot;": '"',
    "&#39;": "'",
    "&apos;": "'",
    "&nbsp;": " ",
}


def clean(texts: pl.Series) -> pl.DataFrame:
    """Return the columns `text`, in NFKC, and `hashtags`."""
    frame = texts.to_frame("text").lazy()
    for step in _steps():
        frame = frame.with_columns(step)
    return frame.collect(engine="in-memory", optimizations=pl.QueryOptFlags.none())


def folded(texts: pl.Series) -> pl.Series:
    """Spell whole texts as words are stored, for a search. Nothing visible is taken out."""
    texts = texts.str.replace_many(
        dict.fromkeys(APOSTROPHES, "'") | {"…": "...", "™": " "}
    ).str.to_lowercase()
    return _where_unusual(
        texts,
        lambda own: (
            own.str.normalize("NFKC")
            .str.to_lowercase()
            .str.replace_all(_UNSEEN, "")
            .str.replace_many(VARIANTS)
        ),
    )


def normalised(texts: pl.Series) -> pl.Series:
    """Return texts in NFKC."""
    return _where_unusual(
        texts.str.replace_all("…", "...", literal=True), lambda own: own.str.normalize("NFKC")
    )


def unusual_rows(texts: pl.Series) -> pl.Series:
    """Return the places of the texts in which `folded` may change more than case, apostrophes and ellipses."""
    rows = (texts.str.len_bytes() != texts.str.len_chars()).arg_true()
    return rows.filter(texts[rows].str.contains(_UNUSUAL))


def _where_unusual(texts: pl.Series, normalise: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Normalising is slow, and most texts hold nothing that it could change. Ellipses must be spelled out first."""
    rows = unusual_rows(texts)
    return texts.clone().scatter(rows, normalise(texts[rows]))


@cache
def _steps() -> list[pl.Expr]:
    text = pl.col("text")
    length = text.str.len_chars()
    replacements = (
        _ENTITIES
        | dict.fromkeys([*APOSTROPHES, "&#8217;", "\\u2019"], "'")
        | {"EE. UU": "EEUU", "EE.UU": "EEUU"}
    )
    tag = pl.element().str.strip_chars("#").str.to_lowercase().str.replace_many(VARIANTS)
    return [
        text.str.replace_many(replacements)
        .str.replace_all(f"{_CONTROL}|{_ESCAPE}", " ")
        .str.replace(RETWEET, ""),
        # NFKC turns … into three dots, so this comes first.
        pl.when(length >= _SHORTEST_CUT_WITH_DOTS).then(text.str.replace(_CUT_WITH_DOTS, "")).otherwise(text),
        text.str.replace_all(f"{LINK}|{_ADDRESS}", " "),
        pl.when(length >= _SHORTEST_CUT).then(text.str.replace(_CUT, "")).otherwise(text),
        text.str.replace_all("…", "...", literal=True).map_batches(
            lambda texts: _where_unusual(
                texts, lambda own: own.str.normalize("NFKC").str.replace_all(_INVISIBLE, "$1")
            ),
            pl.String,
        ),
        text.str.extract_all(_HASHTAG)
        .list.eval(tag.filter(tag.str.len_chars() <= LONGEST_KEY))
        .alias("hashtags"),
    ]
