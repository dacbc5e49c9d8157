"""Finds the lexicon's entries in a text, longest first, and shields them from splitting and lemmatising."""

import re
from collections.abc import Iterable
from itertools import groupby

import polars as pl

from topictide.words.lexicon import Lexicon
from topictide.words.spelling import ANY_VARIANT, HANGUL, KATAKANA, UNSPACED, plain

TERM = "\x01"
"""Encloses a term in a marked text. Cleaning has removed the text's own control characters."""
_SPACE = "\x02"
_LETTER = rf"[^\W{UNSPACED}{HANGUL}]"
_KATAKANA = f"[{KATAKANA}ー]"
# A match may not start or end inside a word: "art" is not in "party", nor タイ in タイム.
_EDGE = rf"(?!(?<={_LETTER}){_LETTER})(?!(?<={_KATAKANA}){_KATAKANA})"


class Terms:
    def __init__(self, lexicon: Lexicon) -> None:
        # Other stop words and synonyms are recognised as finished words, at no cost.
        entries = {
            *lexicon.terms,
            *(word for word in lexicon.stop_words if not word.lstrip("@").replace("_", "").isalnum()),
            *(word for pair in lexicon.synonyms for word in pair if not re.fullmatch(f"{_LETTER}+", word)),
        }
        self._plurals = {
            f"{entry}s": entry for entry in entries if " " in entry and f"{entry}s" not in entries
        }
        self._pattern = None
        if entries:
            trie = _trie(sorted({*entries, *self._plurals}))
            self._pattern = re.compile(rf"#?(?<!@){_EDGE}({trie})(?:'s)?{_EDGE}", re.IGNORECASE)

    def mark(self, texts: pl.Series) -> pl.Series:
        """Turn each entry into one space-free piece that TERM encloses."""
        if not self._pattern:
            return texts
        return pl.Series([self._pattern.sub(self._piece, text) for text in texts.to_list()], dtype=pl.String)

    def _piece(self, found: re.Match[str]) -> str:
        entry = plain(found[1])
        return f" {TERM}{self._plurals.get(entry, entry).replace(' ', _SPACE)}{TERM} "


def unmark(piece: str) -> str:
    return piece.strip(TERM).replace(_SPACE, " ")


def _trie(entries: Iterable[str]) -> str:
    """Write sorted entries as a pattern with shared prefixes, whose cost hardly grows with their number."""
    branches, optional = [], ""
    for first, group in groupby(entries, key=lambda entry: entry[:1]):
        if not first:
            optional = "?"
            continue
        rests = [entry[1:] for entry in group]
        branches.append(_literal(first) + (_literal(rests[0]) if len(rests) == 1 else _trie(rests)))
    return f"(?:{'|'.join(branches)}){optional}"


def _literal(text: str) -> str:
    return r"\s+#?".join(map(re.escape, text.split(" "))).translate(ANY_VARIANT)
