"""Decides a tweet's language: the platform's tag, else the script, else a detector."""

import re

import polars as pl
import pycld2

from topictide.words.function_words import FUNCTION_WORDS, NEGATING_WORDS
from topictide.words.language_tags import language_code
from topictide.words.spelling import HAN, HANGUL, HIRAGANA, KATAKANA

UNKNOWN = "und"
MAYBE_CHINESE, MAYBE_JAPANESE = "zh?", "ja?"
"""Han characters that both languages use. The slot decides, and else this leaning."""

_KANA = f"{HIRAGANA}{KATAKANA}"
# One kana alone may be part of a face: ¯\_(ツ)_/¯.
_JAPANESE = re.compile(f"[{_KANA}](?:[{_KANA}ー{HAN}]|(?<=[{HAN}].))")
_KANA_OR_HAN = re.compile(f"[{_KANA}{HAN}]")
_HAN = re.compile(f"[{HAN}]")
_CHINESE = re.compile("[這們嗎呢吧很你]|[是了的在我].*[是了的在我]|.{16}")
_HANGUL = re.compile(f"[{HANGUL}]")
_TAGS = re.compile(r"[@#]\w+")
_DETECTED_CHARACTERS = 1000
FEW_WORDS = 7

_LISTED = {lang: FUNCTION_WORDS[lang] | NEGATING_WORDS[lang] for lang in FUNCTION_WORDS}
_DISTINCTIVE = {lang: words - _LISTED["en"] for lang, words in _LISTED.items()} | {"en": _LISTED["en"]}
_VOTERS = ("en", "es", "pt", "fr", "it", "de", "id", "nl", "tr", "tl", "ca", "ru", "ar")
_only_english = _LISTED["en"].difference(*(words for lang, words in _LISTED.items() if lang != "en"))
_ONLY_ENGLISH = (
    rf"(?i-u:\b(?:{'|'.join(sorted(word for word in _only_english if word.isalpha() and word[1:]))})\b)"
)
_NOT_ENGLISH = [f" {word} " for lang in _VOTERS[1:] for word in _DISTINCTIVE[lang] if word.isascii()]


def has_japanese_script(text: str) -> bool:
    return _KANA_OR_HAN.search(text) is not None


def is_japanese(text: str, lang: str) -> bool:
    """Kana settle it whatever the platform says, since no other rules can read them."""
    if lang == "ja":
        return has_japanese_script(text)
    if text.isascii() or not _JAPANESE.search(text):
        return False
    # Chinese borrows a few kana, for faces and for の.
    han = "".join(_HAN.findall(text))
    return not _lacking(han, "cp932") or 4 * len(_KANA_OR_HAN.findall(text)) > 5 * len(han)


def _lacking(han: str, code_page: str) -> set[str]:
    return set(han).difference(han.encode(code_page, "ignore").decode(code_page))


def _han_language(han: str) -> str:
    """Tell Chinese from Japanese without kana, by the characters that each one's code pages lack."""
    if _lacking(han, "cp932"):
        return "zh"
    if (traditional := _lacking(han, "gb2312")) & _lacking(han, "big5"):
        return "ja"
    if _CHINESE.search(han):
        return "zh"
    # The kanji in everyday use come first in the Japanese code page.
    return MAYBE_JAPANESE if traditional and max(han.encode("cp932")[::2]) <= 0x97 else MAYBE_CHINESE


def detect_all(texts: pl.Series) -> pl.Series:
    """Detect each text's language. The detector is slow, and plain English does without it.

    Plain is two function words that only English has, none of another common language, and no letter beyond ASCII.
    """
    english = texts.str.count_matches(_ONLY_ENGLISH) >= 2
    foreign = texts.str.contains_any(_NOT_ENGLISH, ascii_case_insensitive=True)
    rows = (~english | foreign | texts.str.contains(r"[\p{L}--[A-Za-z]]")).arg_true()
    found = pl.Series(list(map(detect, texts[rows].to_list())), dtype=pl.String)
    return pl.repeat("en", len(texts), dtype=pl.String, eager=True).scatter(rows, found)


def detect(text: str) -> str:
    text = text[:_DETECTED_CHARACTERS]
    if not text.isascii():
        if is_japanese(text, UNKNOWN):
            return "ja"
        if _HANGUL.search(text):
            return "ko"
        if han := "".join(_HAN.findall(text)):
            return _han_language(han)
    if "@" in text or "#" in text:
        text = _TAGS.sub(" ", text)
    reliable, _, guesses = pycld2.detect(text, isPlainText=True)
    lang = language_code(guesses[0][1]) if reliable else None
    if lang is None or (lang not in _VOTERS and text.isascii() and text.count(" ") < FEW_WORDS):
        return vote(text)
    return lang


def vote(text: str) -> str:
    """Choose by function words, for a text too short for the detector."""
    words = set(text.lower().split())
    best = max(_VOTERS, key=lambda lang: len(words & _LISTED[lang]))
    return best if len(words & _LISTED[best]) >= (1 if best in ("en", "es") else 2) else UNKNOWN


def is_confirmed(text: str, lang: str) -> bool:
    """Whether the text holds a function word of the language that English lacks.

    Platforms guess too, and take "Vardy scores" for all sorts of languages.
    """
    return lang in _DISTINCTIVE and not _DISTINCTIVE[lang].isdisjoint(text.lower().split())
