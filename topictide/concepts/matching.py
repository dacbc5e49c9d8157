"""Finding a thesaurus's labels in text, the longest first.

Labels are matched as written, apart from case, hyphens and plurals. Lemmas would find the concept "Matching"
in every football match.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import accumulate, compress, count
from typing import NamedTuple

from topictide.concepts.senses import in_name, neighbours, used_as_verb
from topictide.concepts.thesaurus import Thesaurus
from topictide.words.function_words import FUNCTION_WORDS
from topictide.words.language import is_confirmed, is_japanese
from topictide.words.lemmas import lemma
from topictide.words.lexicon import Lexicon
from topictide.words.memo import Memo
from topictide.words.morphemes import morphemes
from topictide.words.spelling import STRAIGHTEN, UNSPACED, lower
from topictide.words.unspaced import segment

# Scripts without spaces are read by the character. Punctuation is a token, so no match runs across it.
_TOKEN = re.compile(rf"[{UNSPACED}]|@?[^\W{UNSPACED}]+|\s[-–]\s|[^\w\s#・‐-]")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_QUALIFIER = re.compile(r"\s*\([^()]*\)$")
_LONGEST_ACRONYM = 6
_NO_CONCEPT = -1


class Match(NamedTuple):
    start: int
    end: int
    concept: int
    """A row of the thesaurus's concepts."""
    label: str


class _Entry(NamedTuple):
    concept: int
    label: str
    tokens: tuple[str, ...]
    rank: tuple[bool, bool]
    """Preferred labels go before others, and those with no qualifier before those with one."""


@cache
def _keys(lang: str) -> Memo[str]:
    return Memo(partial(_key, lang=lang), 100_000)


def _key(token: str, lang: str) -> str:
    """Spell a token so that its singular and its plural are alike."""
    word = lower(token)
    if lang == "en":
        return lemma(word, ("en",)) if word.endswith("s") else word
    if lang in ("es", "pt", "fr", "ca") and len(word) > 3:
        bare = "".join(c for c in unicodedata.normalize("NFD", word) if c != "\u0301")
        return re.sub(r"(?<=[aeiou][lnrdj])es$|s$", "", re.sub("ces$", "z", bare))
    return word


def _is_acronym(token: str) -> bool:
    return token.isupper() and len(token) <= _LONGEST_ACRONYM


class Matcher:
    """A user's term hides the shorter labels inside it, and a stop word also hides a label that equals it."""

    def __init__(self, thesaurus: Thesaurus, lexicon: Lexicon) -> None:
        self._main, self._lexicon = thesaurus.lang, lexicon
        self._labels: dict[str, list[tuple[int, str, bool]]] = defaultdict(list)
        for concept, (labels, langs, preferred) in enumerate(
            thesaurus.concepts.select("labels", "langs", "preferred").iter_rows()
        ):
            for place, (label, lang) in enumerate(zip(labels, langs, strict=True)):
                self._labels[lang].append((concept, label, place < preferred))
        self._index = cache(self._build_index)

    def find(self, text: str, lang: str) -> list[Match]:
        """Return the matches in a cleaned text, in order. No two overlap."""
        if is_japanese(text, lang):
            lang = "ja"
        elif lang not in self._labels and not is_confirmed(text, lang):
            lang = self._main
        found = list(self._candidates(text, lang))
        if found and _UNSPACED.search(text):
            edges = _word_edges(text, lang)
            found = [match for match in found if match.start in edges and match.end in edges]
        kept: list[Match] = []
        for match in sorted(found, key=lambda match: match.start - match.end):
            if all(match.end <= other.start or other.end <= match.start for other in kept):
                kept.append(match)
        return sorted(match for match in kept if match.concept != _NO_CONCEPT)

    def _candidates(self, text: str, lang: str) -> Iterator[Match]:
        index, written = self._index(lang), _TOKEN.findall(text)
        keys = tuple(map(_keys(lang).__getitem__, written))
        tokens: list[re.Match[str]] = []
        # Few tokens start a label, and in many texts none ends one, so places are found only when needed.
        for first in compress(count(), map(index.__contains__, zip(keys))):
            for stop in range(first + 1, len(keys) + 1):
                if (entries := index.get(keys[first:stop])) is None:
                    break
                if not entries:
                    continue
                tokens = tokens or list(_TOKEN.finditer(text))
                if stop == first + 1:
                    entries = [entry for entry in entries if _fits_alone(entry, tokens[first], lang)]
                if entries and (entry := _choose(entries, written[first:stop])):
                    yield Match(tokens[first].start(), tokens[stop - 1].end(), entry.concept, entry.label)

    def _build_index(self, lang: str) -> dict[tuple[str, ...], list[_Entry]]:
        """Map the keys of each label to its entries, and every start of a label to a list too."""
        index: dict[tuple[str, ...], list[_Entry]] = {}

        def entries_of(tokens: Sequence[str]) -> list[_Entry]:
            keys = tuple(_key(token, lang) for token in tokens)
            for stop in range(1, len(keys)):
                index.setdefault(keys[:stop], [])
            return index.setdefault(keys, [])

        for concept, label, preferred in (*self._labels.get(lang, ()), *self._labels.get("", ())):
            whole = unicodedata.normalize("NFKC", label.translate(STRAIGHTEN))
            bare = _QUALIFIER.sub("", whole)
            tokens = tuple(_TOKEN.findall(bare))
            if any(map(str.isalpha, bare)):
                entries_of(tokens).append(_Entry(concept, label, tokens, (not preferred, bare != whole)))
        for phrase in (*self._lexicon.terms, *self._lexicon.stop_words):
            entries = entries_of(tokens := tuple(_TOKEN.findall(phrase)))
            if not entries or phrase in self._lexicon.stop_words:
                entries[:] = [_Entry(_NO_CONCEPT, phrase, tokens, (False, False))]
        return index


def _choose(entries: Sequence[_Entry], written: Sequence[str]) -> _Entry | None:
    """Return the entry that fits best, or none if two concepts fit equally."""
    if len(entries) == 1:
        return entries[0]
    spelled = [lower(token) for token in written]
    fitting = sorted(
        (([lower(token) for token in entry.tokens] != spelled, entry.rank), entry) for entry in entries
    )
    score, best = fitting[0]
    return None if any(other == score and entry.concept != best.concept for other, entry in fitting) else best


def _fits_alone(entry: _Entry, token: re.Match[str], lang: str) -> bool:
    """Reject a one-word label where it is a function word, part of a name or a verb. An acronym needs its case."""
    (label,), written = entry.tokens, token[0]
    if _is_acronym(label):
        return len(label) > 1 and written in (label, label + "s")
    around = neighbours(token.string, *token.span())
    return not (
        (lower(written) in FUNCTION_WORDS.get(lang, ()) and not _UNSPACED.match(written))
        or in_name(written, around, token.string, lang)
        or (lang == "en" and used_as_verb(written, around))
    )


def _word_edges(text: str, lang: str) -> set[int]:
    """Return where words start and end, so that 京都 is not found in 東京都."""
    if lang != "ja":
        return set(accumulate(map(len, segment(text)), initial=0))
    edges, at = set[int](), 0
    for morpheme in morphemes(text):
        if (start := text.find(morpheme.surface, at)) >= 0:
            at = start + len(morpheme.surface)
            edges.update((start, at))
    return edges
