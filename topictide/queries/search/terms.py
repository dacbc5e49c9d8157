"""A query that has been read: a tree of tests, each of which can say what it is and which tweets pass it."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, islice, product

import polars as pl

from topictide.concepts.lookup import Concept
from topictide.queries.search.texts import Texts, holding
from topictide.words import Lexicon, query_forms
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

    def __str__(self) -> str:
        return " and ".join(map(_bracketed, self.parts))

    def forms(self, langs: Collection[str]) -> list[Form]:
        runs = product(*filter(None, (part.forms(langs) for part in self.parts)))
        return [tuple(chain(*run)) for run in islice(runs, MOST_FORMS) if run]


class AnyOf(_Compound):
    def holds(self, texts: Texts) -> pl.Series:
        phrases = [part for part in self.parts if isinstance(part, Phrase)]
        others = (part.holds(texts) for part in self.parts if not isinstance(part, Phrase))
        return reduce(operator.or_, others, _holds_any(texts, phrases))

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


def _holds_any(texts: Texts, phrases: Sequence[Phrase]) -> pl.Series:
    """Return whether each tweet holds any of some phrases and words, which share their passes over the texts."""
    wordings, words = texts.wordings, [phrase for phrase in phrases if isinstance(phrase, Word)]

    def stored(*langs: str) -> set[str]:
        return {form for word in words for form in inflections(word.text, word.lexicon, langs)}

    found = holding(wordings["words"], english := stored("en"))
    for lang in texts.dictionaries:
        if foreign := stored(lang, "es") - english:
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
