"""Reading the passages within which words co-occur: a tweet, a stretch of a long document, or an n-gram.

A frame of passages has one row for each distinct wording in a slot: its `slot`, the `id` of its first tweet, its
`lang` and `words`, its `weight` (1, or an n-gram's share of its matches) and its `copies` (weight × repeats).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphstore.schema.change import NGRAM
from graphstore.schema.corpus import LONG_TEXT, PASSAGE, TWEET
from topictide.core.errors import TopictideError
from topictide.corpus.ngrams.year_graph import ORDER
from topictide.queries.bundled import each_bundle
from topictide.queries.search import Texts, find, read_query
from topictide.queries.search.finding import nothing_matches, stored_forms
from topictide.queries.search.terms import Word
from topictide.queries.search.texts import listed
from topictide.studies.change.timeline import Timeline

if TYPE_CHECKING:
    from scipy.sparse import csr_array

JOIN = "\x1f"
DRAW = pl.struct("slot", "id", pl.col("words").list.join(JOIN)).hash(0)
"""Orders passages at random, the same way every time."""


@dataclass(frozen=True)
class Entity:
    name: str
    forms: tuple[tuple[str, ...], ...]
    """Each is a run of stored words that stands for it."""
    matches: pl.DataFrame
    """The `slot` and `id` of each tweet or n-gram that mentions it, and whether that is `long`.

    A tweet also has its `lang`, and its `words` as a search keeps them.
    """
    occurs: pl.DataFrame
    """The `count` of its mentions in each `slot`, and their `tweets`."""
    counted: bool = True
    """False where `occurs` holds only upper bounds, as for a phrase among n-grams."""

    @classmethod
    def of(cls, timeline: Timeline, queries: str | Sequence[str]) -> Entity:
        """Find what matches a query, or any of several."""
        name = (queries if isinstance(queries, str) else ", ".join(queries)).strip()
        if timeline.ngrams:
            return cls._in_ngrams(timeline, name)
        found = find(timeline.workspace, name, slots=set(timeline.slots["slot"])).required()
        counts = found.tweets.select("slot", count=found.mentions())
        occurs = counts.group_by("slot").agg(pl.sum("count"), tweets=pl.len().cast(pl.Int64)).sort("slot")
        matches = found.tweets.select("slot", "id", "lang", "words", long=pl.col("length") > LONG_TEXT)
        return cls(name, tuple(found.forms), matches, occurs)

    @classmethod
    def _in_ngrams(cls, timeline: Timeline, name: str) -> Entity:
        store, query = timeline.workspace.store, read_query(timeline.workspace, name)
        if not (forms := stored_forms(timeline.workspace, query)):
            raise nothing_matches(name, query)
        occurs = pl.concat(forms.values()).join(timeline.slots, on="slot", how="semi")
        if (occurs := occurs.group_by("slot").sum().sort("slot")).is_empty():
            raise nothing_matches(name, query)
        blank = dict.fromkeys(("author", "author_name", "kept"), pl.lit(None, pl.String))
        matches = []
        for bundle in timeline.bundles(occurs["slot"]):
            rows = store.read(NGRAM, slots=bundle).with_columns(time="slot", **blank)
            matches.append(rows.filter(query.holds(Texts(rows))).select("slot", "id", long=False))
        return cls(name, tuple(forms), pl.concat(matches), occurs, isinstance(query, Word))

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(sorted({word for form in self.forms for word in form}))


def unknown(name: str) -> TopictideError:
    return TopictideError(f"No text holds {name!r}.\nCheck its spelling.")


def texts(
    timeline: Timeline, slots: pl.Series, sought: Sequence[str] = (), of: Entity | None = None
) -> Iterator[pl.DataFrame]:
    """Yield the `slot`, `id`, `lang`, `words` and `weight` of every tweet or n-gram, a few slots at a time.

    If some words are `sought`, tweets that hold none of them are left out, and likewise those not `of` an entity.
    """
    store, columns = timeline.workspace.store, ["slot", "id", "lang", "words"]
    where = {"words": sought} if sought else None
    for bundle in timeline.bundles(slots):
        if timeline.ngrams:
            # Each length of n-gram counts the same books over again, so only the longest are read.
            rows = store.read(NGRAM, slots=bundle).filter(ORDER.max().over("slot") == ORDER)
            yield rows.select(*columns, weight=pl.col("matches") / ORDER)
        elif of:
            rows = of.matches.filter(pl.col("slot").is_in(bundle)).select(columns)
            yield rows.with_columns(listed(rows["words"]), weight=1.0)
        else:
            yield store.read(TWEET, slots=bundle, columns=columns, where=where).with_columns(weight=1.0)


def mentions(rows: pl.DataFrame, entity: Entity) -> pl.DataFrame:
    """Keep the texts that mention an entity. A long one gives a passage around each mention."""
    near = entity.matches.filter(pl.col("slot").is_in(rows["slot"].unique().implode()))
    rows = rows.join(near.select("slot", "id", "long"), on=["slot", "id"], maintain_order="left")
    long = pl.col("words").list.len() > LONG_TEXT
    joined = JOIN + pl.col("words").list.join(JOIN) + JOIN
    phrases = [JOIN + JOIN.join(form) + JOIN for form in entity.forms]
    # A passage that was cut from a long text must hold the entity itself.
    short = rows.filter(~long, ~pl.col("long") | joined.str.contains_any(phrases or [JOIN * 3])).drop("long")
    if (documents := rows.filter(long)).is_empty():
        return short
    words = documents.select(
        row=pl.int_range(pl.len()), word="words", place=pl.int_ranges(pl.col("words").list.len())
    )
    opens = pl.any_horizontal(
        False,
        *(
            pl.all_horizontal(pl.col("word").shift(-at) == word for at, word in enumerate(form))
            for form in entity.forms
        ),
    )
    # Where the words of a query do not stand together, the first of them marks the text's one passage.
    first = pl.col("place") == pl.col("word").is_in(entity.words).arg_max().over("row")
    found = words.explode("word", "place").with_columns(opens=opens.fill_null(False))
    found = found.filter(pl.col("opens") | (first & ~pl.col("opens").any().over("row")))
    stretches = [
        documents["words"][row].slice(max(0, place - PASSAGE // 2), PASSAGE)
        for row, place in found.select("row", "place").iter_rows()
    ]
    around = documents.drop("words")[found["row"]].with_columns(
        words=pl.Series(stretches, dtype=rows.schema["words"])
    )
    return pl.concat([short, around.select(short.columns)])


def cut(rows: pl.DataFrame) -> pl.DataFrame:
    """Cut long texts into passages, one after another."""
    long = pl.col("words").list.len() > LONG_TEXT
    if rows.filter(long).is_empty():
        return rows
    words = (
        rows.filter(long).with_row_index("row").with_columns(part=pl.int_ranges(pl.col("words").list.len()))
    )
    parts = (
        words.explode("words", "part")
        .group_by("row", pl.col("part") // PASSAGE, maintain_order=True)
        .agg(pl.exclude("words", "part").first(), "words")
    )
    return pl.concat([rows.filter(~long), parts.select(rows.columns)])


def distinct(rows: pl.DataFrame, *, ngrams: bool = False) -> pl.DataFrame:
    """Fold the repeats of a wording within each slot. N-grams that read alike are no copies, and add up."""
    keys = rows.select("slot", "weight", pl.col("words").list.join(JOIN)).with_row_index("row")
    first = keys.group_by("slot", "words").agg(pl.min("row"), copies=pl.sum("weight")).sort("row")
    rows = rows[first["row"]].with_columns(first["copies"])
    return rows.with_columns(weight="copies") if ngrams else rows


def capped(passages: pl.DataFrame, most: int) -> pl.DataFrame:
    """Keep at most so many passages of each slot, the heaviest and then at random."""
    shuffled = passages.sort("slot", -pl.col("weight"), DRAW)
    return shuffled.filter(pl.int_range(pl.len()).over("slot") < most)


def read(timeline: Timeline, slots: pl.Series, most: int = 0, sought: Sequence[str] = ()) -> pl.DataFrame:
    """Read the passages of `texts` in some slots: all, or about `most`, evenly from the slots."""

    def prepared(rows: pl.DataFrame) -> pl.DataFrame:
        rows = distinct(cut(rows), ngrams=timeline.ngrams)
        return capped(rows, max(1, most // len(slots))) if most else rows

    return pl.concat(each_bundle(prepared, texts(timeline, slots, sought)))


def neighbours(passages: pl.DataFrame, skip: Sequence[str] = ()) -> pl.DataFrame:
    """Give each distinct `word` of each passage a row, with the passage's `row` and other columns."""
    rows = passages.with_row_index("row").with_columns(pl.col("words").list.unique(maintain_order=True))
    return rows.rename({"words": "word"}).explode("word").filter(~pl.col("word").is_in(skip))


def commonest(words: pl.DataFrame, most: int) -> pl.Series:
    totals = words.group_by("word").agg(pl.sum("weight").round(6))
    return totals.sort("weight", "word", descending=[True, False])["word"].head(most)


def numbered(words: pl.DataFrame, vocabulary: pl.Series) -> pl.DataFrame:
    """Keep the rows whose `word` is in the vocabulary, with its `column` there."""
    return words.join(vocabulary.to_frame("word").with_row_index("column"), on="word", maintain_order="left")


def counted(
    cells: pl.DataFrame, row: str, shape: tuple[int, int], value: str = "weight"
) -> NDArray[np.float64]:
    """Add up a value by `row` and `column`, into a dense matrix."""
    places = cells[row].to_numpy().astype(np.int64) * shape[1] + cells["column"].to_numpy().astype(np.int64)
    return np.bincount(places, cells[value].to_numpy(), shape[0] * shape[1]).astype(np.float64).reshape(shape)


def incidence(passages: pl.DataFrame, vocabulary: pl.Series) -> csr_array:
    """Return passages × words, with 1 where a passage holds a word."""
    from scipy.sparse import csr_array

    cells = numbered(neighbours(passages.select("words")), vocabulary)
    places = cells["row"].to_numpy(), cells["column"].to_numpy()
    return csr_array((np.ones(cells.height), places), (passages.height, len(vocabulary)))
