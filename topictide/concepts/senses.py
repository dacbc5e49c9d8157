"""Signs that a word which spells a label does not mean its concept: it is part of a name, or it is a verb."""

import re
from functools import lru_cache

from topictide.words.function_words import FUNCTION_WORDS
from topictide.words.lemmas import lemma

_BEFORE = re.compile(r"([\w']+) (?:& )?\Z")
_AFTER = re.compile(r" (?:& )?(\w+)")
_LOWER_CASE_WORD = re.compile(r" [^\W\d_A-ZÀ-Þ]{4}")
_REACH = 30
_BEFORE_VERB = re.compile(
    r"to|i|we|you|he|she|it|they|who|not|\w+n't|will|would|can|could|should|must|may|might|people",
    re.IGNORECASE,
)
_AFTER_VERB = re.compile(r"an?|the|its|their|his|her|our|your|my|them|him|me")


def neighbours(text: str, start: int, end: int) -> tuple[str, str]:
    """Return the words on either side of a span, where no punctuation comes between."""
    before, after = _BEFORE.search(text, max(start - _REACH, 0), start), _AFTER.match(text, end)
    return before[1] if before else "", after[1] if after else ""


def in_name(word: str, around: tuple[str, str], text: str, lang: str) -> bool:
    """Tell "Land" in "Jaguar Land Rover". Capitals say nothing in German, or where every word has one."""
    if not word.istitle() or lang == "de" or not _LOWER_CASE_WORD.search(text):
        return False
    return any(other.istitle() and other.lower() not in FUNCTION_WORDS.get(lang, ()) for other in around)


def used_as_verb(word: str, around: tuple[str, str]) -> bool:
    """Tell the English verb in "fail to cotton on"."""
    if not word.islower() or not _can_be_verb(word):
        return False
    before, after = around
    return bool(_BEFORE_VERB.fullmatch(before) or _AFTER_VERB.fullmatch(after))


@lru_cache(maxsize=20_000)
def _can_be_verb(word: str) -> bool:
    base = lemma(word, ("en",))
    forms = base.removesuffix("e") + "ed", base + base[-1] + "ed", base[:-1] + "ied", base + "ing"
    return any(lemma(form, ("en",)) == base for form in forms)
