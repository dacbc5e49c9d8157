"""Finds the lexicon's entries in a text, longest first, and shields them from splitting and lemmatising."""

import re
from collections.abc import Iterable
from itertools import groupby

from topictide.words.lexicon import Lexicon
from topictide.words.spelling import HANGUL, KATAKANA, UNSPACED, plain

TERM = "\x01"
"""Encloses a term in a marked text. Cleaning has removed the text's own control characters."""
_SPACE = "\x02"
_LETTER = rf"[^\W{UNSPACED}{HANGUL}]"
_KATAKANA = f"[{KATAKANA}ー]"
# A match may not start or end inside a word: "art" is not in "party", nor タイ in タイム.
_EDGE = rf"(?!(?<={_LETTER}){_LETTER})(?!(?<={_KATAKANA}){_KATAKANA})"


class Terms:
    def __init__(self, lexicon: Lexicon) -> None:
        listed = {*lexicon.stop_words, *(word for pair in lexicon.synonyms for word in pair)}
        # A stop word or synonym that is one simple word is found later, at no cost.
        entries = {*lexicon.terms, *(word for word in listed if not re.fullmatch(f"{_LETTER}+", word))}
        entries -= {word for word in lexicon.stop_words if len(word) == 1} - {*lexicon.terms}
        self._pattern = None
        if entries:
            self._pattern = re.compile(rf"#?(?<!@){_EDGE}({_trie(sorted(entries))})(?:'?s)?{_EDGE}", re.I)

    def mark(self, text: str) -> str:
        """Turn each entry into one space-free piece that TERM encloses."""
        if self._pattern is None:
            return text
        return self._pattern.sub(lambda found: f" {TERM}{plain(found[1]).replace(' ', _SPACE)}{TERM} ", text)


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
    return r"\s+#?".join(map(re.escape, text.split(" ")))
