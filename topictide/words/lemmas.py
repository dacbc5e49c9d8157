"""Lemmas for English and Spanish, by dictionary look-up only: a rule for unknown words would mangle names."""

import re
from collections.abc import Mapping
from itertools import product

from topictide.words.corrections import CORRECTIONS
from topictide.words.function_words import FUNCTION_WORDS, NEGATING_WORDS

_STRETCH = re.compile(r"([^\W\d])\1{2,}")
_ROMAN_NUMERAL = re.compile("[lxv]*iii|xxx[ivx]+")
_MOST_STRETCHES = 4
_LOOK_UPS_BEFORE_UNPACKING = 10_000
_ENGLISH_ENDINGS = ("s", "ed", "ing")


class _Dictionary:
    """Starts in simplemma's compact form, and is unpacked only once a corpus makes much use of it.

    Compact, Spanish takes 11 MB in place of 105, but a look-up is ten times slower.
    """

    def __init__(self, lang: str) -> None:
        self._lang = lang
        self._entries: Mapping[str, str] = {}
        self._look_ups = 0

    def get(self, word: str) -> str | None:
        if self._look_ups in (0, _LOOK_UPS_BEFORE_UNPACKING):
            from simplemma.strategies.dictionaries import DefaultDictionaryFactory, StreamDictionaryFactory

            factory = DefaultDictionaryFactory if self._look_ups else StreamDictionaryFactory
            self._entries = factory().get_dictionary(self._lang)
        self._look_ups += 1
        return self._entries.get(word)


_DICTIONARIES = {lang: _Dictionary(lang) for lang in CORRECTIONS}


def lemma(word: str, langs: tuple[str, ...]) -> str:
    """Look a lower-case word up in the first of the languages that knows it."""
    if len(word) < 3:
        return word
    for lang in langs:
        if word in CORRECTIONS[lang]:
            return CORRECTIONS[lang][word]
        inflected = lang != "en" or word.endswith(_ENGLISH_ENDINGS)
        if not inflected and lang == langs[-1]:
            break
        dictionary = _DICTIONARIES[lang]
        if (found := dictionary.get(word)) is None:
            continue
        if found == word or not (found.isalpha() and found.islower()) or not inflected:
            return word
        name = word.capitalize()
        return word if dictionary.get(name) == name else found
    return word


def is_english(word: str) -> bool:
    return _DICTIONARIES["en"].get(word) is not None


def unstretch(word: str, langs: tuple[str, ...]) -> str:
    """Turn "goooaaal" into "goal" and "goooood" into "good"."""
    if len(word) <= 3 or not _STRETCH.search(word) or _ROMAN_NUMERAL.fullmatch(word):
        return word
    parts = _STRETCH.split(word)
    shortest = "".join(parts)
    if (
        shortest in FUNCTION_WORDS["en"]
        or shortest in NEGATING_WORDS["en"]
        or len(parts) > 2 * _MOST_STRETCHES + 1
    ):
        return shortest
    choices = [(part * 2, part) if index % 2 else (part,) for index, part in enumerate(parts)]
    spellings = map("".join, product(*choices))
    return next((s for s in spellings if any(_DICTIONARIES[lang].get(s) for lang in langs)), shortest)
