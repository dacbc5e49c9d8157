"""Clean a post's text and its stated language."""

import html
import re
from html.entities import html5

import polars as pl

# The semicolon is required, since html.unescape alone would also rewrite "&copy=1" in a link.
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z][A-Za-z0-9]{1,31});")
_COMMON = {"&amp;": "&", "&lt;": "<", "&gt;": ">"}

# Twitter's q codes mean "only hashtags", "only media" and the like.
_UNDETERMINED = {"und", "zxx", "art", "mul", "unk", "xx", "na", "nan", "qam", "qct", "qht", "qme", "qst"}
_RENAMED = {"in": "id", "iw": "he", "ji": "yi", "jp": "ja", "eng": "en", "jpn": "ja", "spa": "es"}


def _character(entity: re.Match[str]) -> str:
    known = entity[0][1] == "#" or entity[0][1:] in html5
    return html.unescape(entity[0]) if known else entity[0]


def clean_texts(texts: pl.Series, escaped: pl.Series) -> pl.Series:
    """Decode HTML entities once where `escaped`, and write every line break alike."""
    texts = texts.fill_null("")
    rows = (escaped & texts.str.contains("&", literal=True)).arg_true()
    if len(rows):
        some = texts.gather(rows)
        decoded = some.str.replace_many(_COMMON)
        rare = (
            some.str.count_matches(_ENTITY.pattern) > some.str.count_matches("|".join(_COMMON))
        ).arg_true()
        if len(rare):
            decoded.scatter(rare, [_ENTITY.sub(_character, text) for text in some.gather(rare)])
        texts = texts.clone().scatter(rows, decoded)
    if texts.str.contains(r"[\r\x00]").any():
        # Postgres stores no NUL. A space keeps the words on either side apart.
        texts = texts.str.replace_all(r"\r+\n?", "\n").str.replace_all("\0", " ")
    return texts.str.strip_chars()


def language(stated: str) -> str | None:
    """Reduce a language tag to its primary subtag; None if it names no language."""
    tag = re.fullmatch(r"([a-z]{2,3})([-_].*)?", stated.strip().lower())
    return None if not tag or tag[1] in _UNDETERMINED else _RENAMED.get(tag[1], tag[1])


def languages(stated: pl.Series) -> pl.Series:
    changes = {tag: language(tag) for tag in stated.unique().drop_nulls() if language(tag) != tag}
    return stated.replace(changes) if changes else stated


def without_surrogates(text: str) -> str:
    """Replace halves of a character, which a text cut short in UTF-16 leaves and no store can hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
