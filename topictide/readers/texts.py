"""Clean a post's text and its stated language."""

import html
import re
from html.entities import html5

import polars as pl

from topictide.words import language_code

# The semicolon is required, since html.unescape alone would also rewrite "&copy=1" in a link.
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z][A-Za-z0-9]{1,31});")
_COMMON = {"&amp;": "&", "&lt;": "<", "&gt;": ">"}
# Servers sanitise their HTML, so every "<" that is left opens a tag.
_BREAK = re.compile(r"<br\s*/?>|</(?:p|li|blockquote|pre|h\d)>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_WITHDRAWN = ["[deleted]", "[removed]"]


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


def titled(titles: pl.Series, bodies: pl.Series) -> pl.Series:
    """Join each title to its body. Reddit's marks for a withdrawn text mean that there is none."""
    title, body = (pl.lit(part).replace(_WITHDRAWN, "") for part in (titles, bodies))
    # Tables that mix Reddit's posts and comments give each comment this title.
    idle = body.str.starts_with(title) | ((title == "Comment") & (body != ""))
    joined = pl.when(idle).then(body).otherwise((title + "\n" + body).str.strip_chars())
    return pl.select(joined).to_series()


def from_html(markup: str | None) -> str | None:
    return markup and html.unescape(_TAG.sub("", _BREAK.sub("\n", markup)))


def languages(stated: pl.Series) -> pl.Series:
    changes = {tag: language_code(tag) for tag in stated.unique().drop_nulls() if language_code(tag) != tag}
    return stated.replace(changes) if changes else stated


def without_surrogates(text: str) -> str:
    """Replace halves of a character, which a text cut short in UTF-16 leaves and no store can hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
