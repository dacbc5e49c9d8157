"""Cues: the words and phrases with which people deny or question what they have read."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import polars as pl

from topictide.core.errors import TopictideError
from topictide.words import NEGATIONS, is_negative_form
from topictide.words.cleaning import normalised
from topictide.words.lexicon import read_entries

CUES_FILE = "cues.txt"
DENIAL, QUESTION, EXCEPTION = "denial", "question", "exception"
_NOT_WORDING = r"https?://\S+|@[a-z0-9_]+"
# An ASCII boundary keeps the regex on its fast engine, whatever the script of the text.
_BOUNDARY = r"(?-u:\b)"


@dataclass(frozen=True)
class Cues:
    entries: tuple[tuple[str, str], ...]
    """Each phrase with its kind, sorted. A phrase that ends in * may go on."""

    @classmethod
    def load(cls, folder: Path) -> "Cues":
        """Return the built-in cues, as changed by a workspace's own list."""
        return cls._of(dict(built_in_cues().entries) | dict(_read(folder / CUES_FILE)))

    @classmethod
    def _of(cls, kinds: dict[str, str]) -> "Cues":
        removed = {phrase.rstrip("*") for phrase, kind in kinds.items() if kind == EXCEPTION}
        return cls(
            tuple(
                (phrase, EXCEPTION if phrase.rstrip("*") in removed else kind)
                for phrase, kind in sorted(kinds.items())
            )
        )

    def found(self, texts: pl.Series) -> pl.Series:
        """The list of cues in each text. Where phrases overlap the first wins, and then the longest."""
        wording = (
            normalised(texts)
            .str.to_lowercase()
            .str.replace_all(_NOT_WORDING, " ")
            .str.replace_many({"’": "'", " ?": "?"})
        )
        # Most texts hold no cue, and a search for plain strings tells that several times sooner.
        plain = wording.str.contains_any([phrase.rstrip("*") for phrase, _ in self.entries])
        phrases = wording.scatter((~plain).arg_true(), "").str.extract_all(self._pattern)
        return phrases.list.eval(pl.element().filter(self.kind(pl.element()) != EXCEPTION))

    def kind(self, cue: pl.Expr) -> pl.Expr:
        kinds = {phrase.rstrip("*"): kind for phrase, kind in self.entries}
        return cue.replace_strict(kinds, default=None, return_dtype=pl.String)

    @property
    def harmless(self) -> list[str]:
        """The words whose negation denies nothing, by an exception such as "no word"."""
        pairs = (phrase.split() for phrase, kind in self.entries if kind == EXCEPTION)
        return [words[1] for words in pairs if len(words) == 2 and words[0] in NEGATIONS]

    @cached_property
    def _pattern(self) -> str:
        def edge(letter: str) -> str:
            return _BOUNDARY * (letter.isascii() and letter.isalnum())

        longest_first = sorted((phrase for phrase, _ in self.entries), key=lambda own: -len(own.rstrip("*")))
        return "|".join(
            edge(phrase[0]) + pl.escape_regex(phrase.rstrip("*")) + edge(phrase[-1])
            for phrase in longest_first
        )


@cache
def built_in_cues() -> Cues:
    lists = sorted((Path(__file__).parent / "lists").glob("*.txt"))
    return Cues._of({phrase: kind for path in lists for phrase, kind in _read(path)})


def denies(word: pl.Expr) -> pl.Expr:
    """Whether a stored word is, or holds, a built-in cue of denial."""
    cues = built_in_cues()

    def among(words: pl.Series) -> pl.Series:
        # Few words hold any cue, and one search tells which.
        suspects = words.filter(
            words.str.contains_any([phrase.rstrip("*") for phrase, _ in cues.entries])
        ).unique()
        denial = cues.found(suspects).list.eval(cues.kind(pl.element()) == DENIAL).list.any()
        return words.is_in(suspects.filter(denial).implode())

    return word.map_batches(among, pl.Boolean, is_elementwise=True)


def contradicts(word: pl.Expr) -> pl.Expr:
    """Whether a stored word denies or merely negates, as in "there is no show"."""
    return denies(word) | word.is_in(NEGATIONS) | is_negative_form(word)


def any_word(test: Callable[[pl.Expr], pl.Expr]) -> pl.Expr:
    """Whether any of a tweet's words passes a test."""
    return pl.col("words").list.eval(test(pl.element())).list.any()


def _read(path: Path) -> Iterator[tuple[str, str]]:
    kind = DENIAL
    for number, line in read_entries(path):
        if heading := re.fullmatch(r"\[(.*)\]", line):
            if (kind := heading[1].strip().lower()) not in (DENIAL, QUESTION):
                raise TopictideError(
                    f"Line {number} of {path} has an unknown heading: {line}\nUse [denial] or [question]."
                )
            continue
        spelled = unicodedata.normalize("NFKC", line).lower().replace("’", "'")
        for entry in map(str.strip, re.split("[,、]", spelled)):
            if entry.strip("!* "):
                yield (entry[1:].strip(), EXCEPTION) if entry.startswith("!") else (entry, kind)
