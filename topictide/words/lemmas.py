"""Lemmas for English and Spanish, by dictionary look-up only: a rule for unknown words would mangle names."""

import re
from collections.abc import Mapping
from functools import cache
from itertools import product

from topictide.words.corrections import CORRECTIONS
from topictide.words.function_words import FUNCTION_WORDS, NEGATING_WORDS

_STRETCH = re.compile(r"([^\W\d])\1{2,}")
_ROMAN_NUMERAL = re.compile("[lxv]*iii|xxx[ivx]+")
_MOST_STRETCHES = 4
_ENGLISH_ENDINGS = ("s", "ed", "ing")


@cache
def _dictionary(lang: str) -> Mapping[str, str]:
    # The streamed form holds Spanish in 11 MB in place of 105, and loads in half the time.
    from simplemma.strategies.dictionaries import StreamDictionaryFactory

    return StreamDictionaryFactory().get_dictionary(lang)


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
        dictionary = _dictionary(lang)
        if (found := dictionary.get(word)) is None:
            continue
        if found == word or not (found.isalpha() and found.islower()) or not inflected:
            return word
        name = word.capitalize()
        return word if dictionary.get(name) == name else found
    return word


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
    return next((s for s in spellings if any(s in _dictionary(lang) for lang in langs)), shortest)
