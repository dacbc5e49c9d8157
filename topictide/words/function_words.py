"""Each file in lists/ holds a language's function words, a blank line, and its negations.

A file's name lists the languages that share it. A negation counts in any language, so those that are
ordinary words elsewhere, such as Estonian "pole", are not listed.
"""

from pathlib import Path

FUNCTION_WORDS: dict[str, frozenset[str]] = {}
NEGATING_WORDS: dict[str, frozenset[str]] = {}

for _path in sorted((Path(__file__).parent / "lists").glob("*.txt")):
    _function_words, _negations = _path.read_text(encoding="utf-8").split("\n\n")
    for _lang in _path.stem.split("-"):
        FUNCTION_WORDS[_lang] = frozenset(_function_words.split())
        NEGATING_WORDS[_lang] = frozenset(_negations.split())

EVERYWHERE = frozenset(
    {"rt", "mt", "via", "amp", "http", "https", "www", "the", "and", "of", "to", "for", "is", "vs", "de"}
)
"""Platform marks, and the English that turns up inside posts of any language."""
