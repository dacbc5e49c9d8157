"""A query that has been read: a tree of tests, each of which can say what it is and which tweets pass it."""

import operator
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, islice, product

import polars as pl

from topictide.concepts.lookup import Concept
from topictide.queries.search.texts import Texts, holding
from topictide.words import Lexicon, query_forms
from topictide.words.cleaning import unusual_rows
from topictide.words.query import inflections
from topictide.words.spelling import UNSPACED

Form = tuple[str, ...]
"""A run of stored words."""
MOST_FORMS = 200
LETTER = rf"[^\W{UNSPACED}]"
"""A letter or digit of a script that has spaces, inside whose words no match may start or end."""


class Query(ABC):
    @abstractmethod
    def holds(self, texts: Texts) -> pl.Series:
        """Return whether each tweet matches."""

    @abstractmethod
    def __str__(self) -> str:
        """Say in words how the query was read."""

    def may_hold(self, rows: pl.DataFrame, langs: Collection[str]) -> pl.Series:
        """Be a `Sieve`: quickly rule out some tweets, and none that matches."""
        return pl.repeat(True, rows.height, eager=True)

    def forms(self, langs: Collection[str]) -> list[Form]:
        """Return the stored words that stand for the query in a match, given the languages of the lemmas."""
        return []

    def patterns(self) -> Iterator[str]:
        """Yield regular expressions for what to mark in the text of a match."""
        yield from ()


@dataclass(frozen=True)
class _Compound(Query):
    parts: tuple[Query, ...]

    def patterns(self) -> Iterator[str]:
        return chain(*(part.patterns() for part in self.parts))


class AllOf(_Compound):
    def holds(self, texts: Texts) -> pl.Series:
        return reduce(operator.and_, (part.holds(texts) for part in self.parts))

    def may_hold(self, rows: pl.DataFrame, langs: Collection[str]) -> pl.Series:
        return reduce(operator.and_, (part.may_hold(rows, langs) for part in self.parts))

    def __str__(self) -> str:
        return " and ".join(map(_bracketed, self.parts))

    def forms(self, langs: Collection[str]) -> list[Form]:
        runs = product(*filter(None, (part.forms(langs) for part in self.parts)))
        return [tuple(chain(*run)) for run in islice(runs, MOST_FORMS) if run]


class AnyOf(_Compound):
    def holds(self, texts: Texts) -> pl.Series:
        phrases, others = self._parted()
        return reduce(operator.or_, (part.holds(texts) for part in others), _holds_any(texts, phrases))

    def may_hold(self, rows: pl.DataFrame, langs: Collection[str]) -> pl.Series:
        phrases, others = self._parted()
        return reduce(
            operator.or_, (part.may_hold(rows, langs) for part in others), _may_hold_any(rows, langs, phrases)
        )

    def _parted(self) -> tuple[list["Phrase"], list[Query]]:
        phrases = [part for part in self.parts if isinstance(part, Phrase)]
        return phrases, [part for part in self.parts if not isinstance(part, Phrase)]

    def __str__(self) -> str:
        return " or ".join(map(_bracketed, self.parts))

    def forms(self, langs: Collection[str]) -> list[Form]:
        return list(dict.fromkeys(form for part in self.parts for form in part.forms(langs)))


@dataclass(frozen=True)
class Not(Query):
    part: Query

    def holds(self, texts: Texts) -> pl.Series:
        return ~self.part.holds(texts)

    def __str__(self) -> str:
        return f"not {_bracketed(self.part)}"


def _bracketed(query: Query) -> str:
    return f"({query})" if isinstance(query, _Compound) else str(query)


@dataclass(frozen=True, eq=False)
class _Term(Query):
    reading: str

    def __str__(self) -> str:
        return self.reading


@dataclass(frozen=True)
class Phrase(_Term):
    """Something to be found in the text itself, such as a phrase or a hashtag."""

    text: str
    """In the stored spelling."""
    before: str
    pattern: str
    after: str
    lexicon: Lexicon

    def holds(self, texts: Texts) -> pl.Series:
        return _holds_any(texts, [self])

    def may_hold(self, rows: pl.DataFrame, langs: Collection[str]) -> pl.Series:
        return _may_hold_any(rows, langs, [self])

    def forms(self, langs: Collection[str]) -> list[Form]:
        return query_forms(self.text, self.lexicon)

    def patterns(self) -> Iterator[str]:
        yield self._whole(self.pattern)

    def _whole(self, pattern: str) -> str:
        return f"(?<!{LETTER})" * bool(self.before) + pattern + f"(?!{LETTER})" * bool(self.after)


class Word(Phrase):
    """Found in the text as typed, or among the stored words in any inflection."""

    def forms(self, langs: Collection[str]) -> list[Form]:
        langs = ("en", *sorted(langs), *["es"] * bool(langs))
        return [(word,) for word in sorted(inflections(self.text, self.lexicon, langs))]

    def patterns(self) -> Iterator[str]:
        return (self._whole(pl.escape_regex(form)) for form in inflections(self.text, self.lexicon))


def _stored(phrases: Sequence[Phrase], *langs: str) -> set[str]:
    words = (phrase for phrase in phrases if isinstance(phrase, Word))
    return {form for word in words for form in inflections(word.text, word.lexicon, langs)}


def _may_hold_any(rows: pl.DataFrame, langs: Collection[str], phrases: Sequence[Phrase]) -> pl.Series:
    """Pass the tweets with a stored form, with a phrase's longest run of letters, or with an unusual spelling."""
    runs = (max(re.split("[ '.]", phrase.text), key=len) for phrase in phrases)
    found = rows["text"].str.contains(f"(?i){'|'.join(map(pl.escape_regex, runs))}")
    if forms := _stored(phrases, "en").union(*(_stored(phrases, lang, "es") for lang in langs)):
        found |= rows["words"].list.eval(pl.element().is_in(list(forms))).list.any().fill_null(False)
    return found.scatter(unusual_rows(rows["text"]), True)


def _holds_any(texts: Texts, phrases: Sequence[Phrase]) -> pl.Series:
    """Return whether each tweet holds any of some phrases and words, which share their passes over the texts."""
    wordings = texts.wordings
    found = holding(wordings["words"], english := _stored(phrases, "en"))
    for lang in texts.dictionaries:
        if foreign := _stored(phrases, lang, "es") - english:
            rows = (wordings["dictionary"] == lang).arg_true()
            found.scatter(rows, found[rows] | holding(wordings["words"][rows], foreign))
    for before, after in {(phrase.before, phrase.after) for phrase in phrases}:
        alike = "|".join(each.pattern for each in phrases if (each.before, each.after) == (before, after))
        found |= wordings["text"].str.contains(f"{before}(?:{alike}){after}")
    return found[texts.tweets["wording"]]


@dataclass(frozen=True, eq=False)
class Filter(_Term):
    """A test of a tweet's own columns, or of one `kept` column as `value`."""

    test: pl.Expr
    kept: str | None = None

    def holds(self, texts: Texts) -> pl.Series:
        rows = texts.tweets if self.kept is None else texts.kept(self.kept).to_frame("value")
        return rows.select(self.test.fill_null(False)).to_series()


@dataclass(frozen=True, eq=False)
class Among(_Term):
    """The tweets that a run has put under a story or a concept."""

    tweets: pl.DataFrame
    """The `slot` and `id` of each."""
    concept: Concept | None = None

    def holds(self, texts: Texts) -> pl.Series:
        slots = texts.tweets["slot"]
        near = self.tweets.filter(pl.col("slot").is_between(pl.lit(slots).min(), pl.lit(slots).max()))
        return texts.tweets["id"].is_in(near["id"].implode())

    def patterns(self) -> Iterator[str]:
        labels = self.concept.labels if self.concept else ()
        return (f"(?<!{LETTER}){pl.escape_regex(label)}" for label in labels)
