"""Reading the passages in which words keep company: a tweet, a stretch of a long document, or an n-gram.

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
from graphstore.schema.corpus import LONG_TEXT, OCCURS, PASSAGE, TWEET
from topictide.core.errors import TopictideError
from topictide.corpus.ngrams.year_graph import ORDER
from topictide.queries.words import holds
from topictide.studies.change.timeline import Timeline
from topictide.words import Lexicon, query_forms

if TYPE_CHECKING:
    from scipy.sparse import csr_array

JOIN = "\x1f"
DRAW = pl.struct("slot", "id", pl.col("words").list.join(JOIN)).hash(0)
"""Orders passages at random, the same way every time."""


@dataclass(frozen=True)
class Entity:
    name: str
    forms: tuple[tuple[str, ...], ...]
    """Each is a run of stored words."""
    occurs: pl.DataFrame
    """The `count` and `tweets` of each `slot` that may mention it. Those of a phrase are upper bounds."""

    @classmethod
    def of(cls, timeline: Timeline, spellings: str | Sequence[str]) -> Entity:
        """Find a word or phrase. Commas part several spellings, and a phrase brings its hashtag."""
        typed = spellings.split(",") if isinstance(spellings, str) else spellings
        names = [name.strip() for name in typed if name.strip()]
        readings = [query_forms(name, Lexicon.stored(timeline.workspace)) for name in names]
        words = {word for forms in readings for form in forms for word in form}
        rows = timeline.workspace.store.read(
            OCCURS, columns=["slot", "word", "count", "tweets"], where={"word": words}
        ).join(timeline.slots, on="slot", how="semi")
        found: dict[tuple[str, ...], pl.DataFrame] = {}
        for forms in readings:
            counted = {form: _bounds(rows, form) for form in forms}
            for whole in (True, False):
                rivals = [form for form in forms if (len(form) == 1) == whole and counted[form].height]
                if best := max(rivals, key=lambda form: counted[form]["count"].sum(), default=None):
                    found[best] = counted[best]
        if not found:
            raise unknown(", ".join(names))
        return cls(
            ", ".join(names), tuple(found), pl.concat(found.values()).group_by("slot").sum().sort("slot")
        )

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(sorted({word for form in self.forms for word in form}))

    @property
    def is_one_word(self) -> bool:
        return len(self.forms) == len(self.forms[0]) == 1


def unknown(name: str) -> TopictideError:
    return TopictideError(
        f"No text holds {name!r}.\n"
        "Check its spelling. Function words are not stored, unless the word lists ask for them."
    )


def _bounds(rows: pl.DataFrame, form: tuple[str, ...]) -> pl.DataFrame:
    own = rows.filter(pl.col("word").is_in(form))
    return own.filter(pl.len().over("slot") == len(form)).group_by("slot").agg(pl.min("count", "tweets"))


def texts(
    timeline: Timeline, slots: pl.Series | None = None, sought: Sequence[str] = ()
) -> Iterator[pl.DataFrame]:
    """Yield the `slot`, `id`, `lang`, `words` and `weight` of every tweet or n-gram, a few slots at a time.

    If some words are `sought`, tweets that hold none of them are left out.
    """
    store, columns = timeline.workspace.store, ["slot", "id", "lang", "words"]
    where = {"words": sought} if sought else None
    for bundle in timeline.bundles(slots):
        if timeline.ngrams:
            # Each length of n-gram counts the same books over again, and the longest show most.
            rows = store.read(NGRAM, slots=bundle).filter(ORDER.max().over("slot") == ORDER)
            yield rows.select(*columns, weight=pl.col("matches") / ORDER)
        else:
            yield store.read(TWEET, slots=bundle, columns=columns, where=where).with_columns(weight=1.0)


def mentions(rows: pl.DataFrame, entity: Entity) -> pl.DataFrame:
    """Keep the texts that mention an entity. A long one gives a passage around each mention."""
    rows = rows.filter(pl.any_horizontal(holds(form) for form in entity.forms))
    long = pl.col("words").list.len() > LONG_TEXT
    joined = JOIN + pl.col("words").list.join(JOIN) + JOIN
    phrases = [JOIN + JOIN.join(form) + JOIN for form in entity.forms]
    short = rows.filter(~long, True if entity.is_one_word else joined.str.contains_any(phrases))
    if (documents := rows.filter(long)).is_empty():
        return short
    words = documents.select(
        row=pl.int_range(pl.len()), word="words", place=pl.int_ranges(pl.col("words").list.len())
    )
    opens = pl.any_horizontal(
        pl.all_horizontal(pl.col("word").shift(-at) == word for at, word in enumerate(form))
        for form in entity.forms
    )
    found = words.explode("word", "place").filter(opens)
    stretches = [
        documents["words"][row].slice(max(0, place - PASSAGE // 2), PASSAGE)
        for row, _, place in found.iter_rows()
    ]
    around = documents.drop("words")[found["row"]].with_columns(
        words=pl.Series(stretches, dtype=rows.schema["words"])
    )
    return pl.concat([short, around.select(short.columns)])


def cut(rows: pl.DataFrame) -> pl.DataFrame:
    """Cut long texts into passages, one after another."""
    long = pl.col("words").list.len() > LONG_TEXT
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
    wording = pl.col("words").list.join(JOIN)
    rows = rows.with_columns(wording=wording).with_columns(copies=pl.sum("weight").over("slot", "wording"))
    rows = rows.filter(pl.struct("slot", "wording").is_first_distinct()).drop("wording")
    return rows.with_columns(weight="copies") if ngrams else rows


def capped(passages: pl.DataFrame, most: int) -> pl.DataFrame:
    """Keep at most so many passages of each slot, the heaviest and then at random."""
    shuffled = passages.sort("slot", -pl.col("weight"), DRAW)
    return shuffled.filter(pl.int_range(pl.len()).over("slot") < most)


def sample(
    timeline: Timeline, slots: pl.Series | None, most: int, sought: Sequence[str] = ()
) -> pl.DataFrame:
    """Read about `most` passages of `texts`, evenly from these slots."""
    each = max(1, most // len(timeline.slots if slots is None else slots))
    return pl.concat(
        capped(distinct(cut(rows), ngrams=timeline.ngrams), each) for rows in texts(timeline, slots, sought)
    )


def neighbours(passages: pl.DataFrame, skip: Sequence[str] = ()) -> pl.DataFrame:
    """Give each distinct `word` of each passage a row, with the passage's `row` and other columns."""
    words = passages.with_row_index("row").rename({"words": "word"}).explode("word")
    return words.filter(~pl.col("word").is_in(skip) & pl.struct("row", "word").is_first_distinct())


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
