"""Lemmas by dictionary look-up only: a rule for unknown words would mangle names."""

import re
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import cache
from itertools import product

from topictide.words.corrections import CORRECTIONS
from topictide.words.function_words import FUNCTION_WORDS, NEGATING_WORDS
from topictide.words.spelling import lower

_STRETCH = re.compile(r"([^\W\d])\1{2,}")
_ROMAN_NUMERAL = re.compile("[lxv]*iii|xxx[ivx]+")
_MOST_STRETCHES = 4
_ENGLISH_ENDINGS = ("s", "ed", "ing")
# Those for which simplemma reports an accuracy of 0.88 or more. Arabic does as well without lemmas.
_LEMMATISED = """bg ca cs cy da de el en eo es et fa fi fr ga gd gl gv he hi hu hy id it la mk nl pl pt ro ru
se sk sl sv tr uk"""
_SHARED = dict.fromkeys(("bs", "hr", "sr"), "hbs")
LEMMATISED = frozenset([*_LEMMATISED.split(), *_SHARED])


@cache
def dictionary_of(lang: str) -> Mapping[str, str]:
    """simplemma builds a trie in the user's cache at a language's first use, and then loads it at once."""
    from filelock import FileLock
    from platformdirs import user_cache_path
    from simplemma.strategies.dictionaries import TrieDictionaryFactory

    with ExitStack() as stack:
        # Workers wait for one of them to write it. Where the cache is read-only, each builds its own.
        with suppress(OSError):
            stack.enter_context(FileLock(user_cache_path("topictide") / f"lemmas-{lang}.lock"))
        return TrieDictionaryFactory().get_dictionary(_SHARED.get(lang, lang))


def lemma(word: str, langs: tuple[str, ...], *, name: bool = False) -> str:
    """Look a lower-case word up in the first of the languages that knows it.

    A `name` keeps its ending, unless a dictionary has it with its capital, as with German nouns and Москве.
    """
    if len(word) < 3:
        return word
    for lang in langs:
        if lang not in CORRECTIONS:
            get, capital = dictionary_of(lang).get, word.capitalize()
            if (found := get(capital) if name else get(word) or get(capital)) and found.isalpha():
                return lower(found)
            continue
        if name:
            continue
        if word in CORRECTIONS[lang]:
            return CORRECTIONS[lang][word]
        inflected = lang != "en" or word.endswith(_ENGLISH_ENDINGS)
        if not inflected and lang == langs[-1]:
            break
        dictionary = dictionary_of(lang)
        if (found := dictionary.get(word)) is None:
            continue
        if found == word or not (found.isalpha() and found.islower()) or not inflected:
            return word
        capital = word.capitalize()
        return word if dictionary.get(capital) == capital else found
    return word


def is_english(word: str) -> bool:
    return dictionary_of("en").get(word) is not None


def unstretch(word: str, langs: tuple[str, ...]) -> str:
    """Turn "goooaaal" into "goal" and "goooood" into "good"."""
    if len(word) <= 3 or not _STRETCH.search(word) or _ROMAN_NUMERAL.fullmatch(word):
        return word
    parts = _STRETCH.split(word)
    shortest = "".join(parts)
    listed = shortest in FUNCTION_WORDS["en"] or shortest in NEGATING_WORDS["en"]
    if listed or len(parts) > 2 * _MOST_STRETCHES + 1:
        return shortest
    choices = [(part * 2, part) if index % 2 else (part,) for index, part in enumerate(parts)]
    spellings = map("".join, product(*choices))
    return next((s for s in spellings if any(dictionary_of(lang).get(s) for lang in langs)), shortest)
