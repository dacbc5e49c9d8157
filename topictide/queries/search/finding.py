"""From a query to its tweets."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import polars as pl

from graphstore.schema.corpus import OCCURS, TWEET
from topictide.core.errors import TopictideError
from topictide.core.progress import log
from topictide.core.runs import optional_run
from topictide.core.stores import Stores
from topictide.queries.memberships import with_story
from topictide.queries.search.reading import read_query
from topictide.queries.search.terms import Among, Form, Query, Word
from topictide.queries.search.texts import Texts, counting, scan

MOSTLY_STORED = 0.8
"""A word that is stored in fewer of its matches, as 物質 is inside compounds, does not stand for them."""
FOUND = ("slot", "id", "time", "author", "author_name", "lang", "who")


@dataclass(frozen=True, eq=False)
class Found:
    workspace: Stores
    text: str
    query: Query
    run: str | None
    tweets: pl.DataFrame
    """FOUND of each match, by time, with its stored `words` as one string and their number, `length`."""
    dictionaries: frozenset[str]

    @cached_property
    def occurs(self) -> pl.DataFrame:
        """The `tweets` of each `slot` that has any."""
        return self.tweets.group_by("slot").agg(tweets=pl.len().cast(pl.Int64)).sort("slot")

    @cached_property
    def forms(self) -> dict[Form, pl.DataFrame]:
        return stored_forms(self.workspace, self.query, self.dictionaries)

    @cached_property
    def units(self) -> list[str]:
        """The stored words, or the concept's name, that the whole query amounts to. Empty if there are none."""
        if isinstance(self.query, Among):
            return [concept.name] if (concept := self.query.concept) and concept.direct else []
        if not isinstance(self.query, Word):
            return []
        stored = sum(occurs["tweets"].sum() for occurs in self.forms.values())
        return [word for (word,) in self.forms] if stored >= MOSTLY_STORED * self.tweets.height else []

    def mentions(self) -> pl.Series:
        """Count how often each tweet says it, which is at least once."""
        return counting(self.tweets["words"], self.forms).clip(1).cast(pl.Int64)

    def required(self, *, quietly: bool = False) -> "Found":
        """Refuse to go on with no match, and log how the query was read."""
        if self.tweets.is_empty():
            raise nothing_matches(self.text, self.query)
        if not quietly:
            log.info("Read as %s. Tweets: %s.", self.query, f"{self.tweets.height:,}")
        return self

    def rows(self, columns: Sequence[str] | None = None, page: slice = slice(None)) -> Iterator[pl.DataFrame]:
        """Yield the matches' rows of TWEET, with `slot` and `id`, a few slots at a time."""
        wanted = self.tweets.select("slot", "id")[page]
        names = columns and list(dict.fromkeys(["slot", "id", *columns]))
        for slots in self.workspace.bundles(wanted["slot"].unique()):
            ids = wanted.filter(pl.col("slot").is_in(slots))["id"].to_list()
            yield self.workspace.store.read(TWEET, slots=slots, columns=names, where={"id": ids})


def find(
    workspace: Stores,
    text: str,
    *,
    run: str | None = None,
    slots: Collection[datetime] | None = None,
    stories: bool = False,
) -> Found:
    """Find every tweet that matches a query, or those in some `slots`.

    The `run`, by default the default one, supplies concepts. With `stories`, it also gives each match its `story`.
    """
    workspace.calendar  # noqa: B018  It says so if there are no tweets yet.
    run = optional_run(workspace, run)
    query, dictionaries = read_query(workspace, text, run), set()

    def look(texts: Texts) -> pl.DataFrame:
        dictionaries.update(texts.dictionaries)
        own = texts.tweets.select(*FOUND, "wording").filter(query.holds(texts))
        return own.drop("wording").hstack(texts.wordings.select("words", "length")[own["wording"]])

    tweets = pl.concat(
        scan(workspace, look, slots, query.may_hold) or [look(Texts(pl.DataFrame(schema=TWEET.schema)))]
    )
    if slots is not None:
        tweets = tweets.filter(pl.col("slot").is_in(list(slots)))
    if stories and run:
        tweets = with_story(workspace, run, tweets)
    return Found(workspace, text, query, run, tweets, frozenset(dictionaries))


def stored_forms(workspace: Stores, query: Query, langs: Collection[str] = ()) -> dict[Form, pl.DataFrame]:
    """Return the query's forms that the word graph has, the commonest first.

    Each comes with its `count` and `tweets` in each `slot`. Those of several words are upper bounds.
    """
    forms = query.forms(langs)
    where = {"word": {word for form in forms for word in form}}
    rows = workspace.store.read(OCCURS, columns=["slot", "word", "count", "tweets"], where=where)
    known = set(rows["word"].unique())
    found = {
        form: rows.filter(pl.col("word").is_in(form))
        .filter(pl.len().over("slot") == len(set(form)))
        .group_by("slot")
        .agg(pl.min("count", "tweets"))
        .sort("slot")
        for form in forms
        if known.issuperset(form)
    }
    ranked = sorted(found.items(), key=lambda item: (-item[1]["count"].sum(), item[0]))
    return {form: occurs for form, occurs in ranked if occurs.height}


def nothing_matches(text: str, query: Query) -> TopictideError:
    return TopictideError(
        f"No tweet matches {text!r}, which was read as {query}.\nCheck its spelling, or leave out a part."
    )
