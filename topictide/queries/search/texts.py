"""Tweets made ready to be scanned, and kept in memory by a process that goes on searching.

A scan of the distinct texts is quick enough, so there is no index for ingest to write or erasure to miss.
"""

import threading
from collections.abc import Callable, Collection
from datetime import datetime
from typing import TypeVar
from weakref import WeakKeyDictionary

import polars as pl

from graphstore.catalog.tables import SLOTS
from graphstore.schema.corpus import TWEET
from graphstore.store import GraphStore
from topictide.core.bundles import bundles
from topictide.core.stores import Stores
from topictide.queries.bundled import each_bundle
from topictide.words.cleaning import folded
from topictide.words.context import dictionaries
from topictide.words.lemmas import LEMMATISED
from topictide.words.tokeniser import distinct_rows

T = TypeVar("T")
Sieve = Callable[[pl.DataFrame, Collection[str]], pl.Series]
"""Given stored rows with `text` and `words`, and the languages of their lemmas, tells which may match a query."""
COLUMNS = ("slot", "id", "time", "author", "author_name", "lang", "kept", "text", "words")
MEMORY_SHARE = 0.25
"""Of the machine's memory. Slots beyond it are read again for each search."""
SIEVED_SEARCHES = 2
"""A command seldom makes more. From then on it pays to prepare every text, and to keep it."""
AUTHOR_NUMBER = pl.when(pl.col("author").is_not_null()).then(pl.col("author").hash())
"""64 bits tell authors apart, and are several times quicker to count than their ids."""
_OPEN, _CLOSE = "\x1e", "\x1f"


def _enclosed(words: Collection[str]) -> str:
    return _OPEN + (_CLOSE + _OPEN).join(words) + _CLOSE


def holding(words: pl.Series, sought: Collection[str]) -> pl.Series:
    """Return whether each of the `words` of some wordings includes any that is sought."""
    if not sought:
        return pl.repeat(False, len(words), eager=True)
    return words.str.contains(_any_run([(word,) for word in sought]))


def counting(words: pl.Series, runs: Collection[tuple[str, ...]]) -> pl.Series:
    return words.str.count_matches(_any_run(runs))


def listed(words: pl.Series) -> pl.Series:
    """Return the `words` of some wordings as the lists that are stored."""
    inner = words.str.strip_prefix(_OPEN).str.strip_suffix(_CLOSE)
    return inner.replace("", None).str.split(_CLOSE + _OPEN).fill_null([])


def _any_run(runs: Collection[tuple[str, ...]]) -> str:
    return "|".join(pl.escape_regex(_enclosed(run)) for run in sorted(runs)) or r"[^\s\S]"


class Texts:
    """Some whole slots, from rows with `slot`, `author`, `lang`, `text`, `words` and whatever else a query tests.

    With a `sieve`, only the tweets that pass it are prepared and kept.
    """

    def __init__(self, rows: pl.DataFrame, sieve: Sieve | None = None) -> None:
        counts = (
            rows.select("slot", "lang", pl.col("text").hash())
            .group_by("slot", "lang")
            .agg(len=pl.n_unique("text"))
        )
        chosen = dictionaries(counts).filter(pl.col("lang") != "en", pl.col("dictionary").is_in(LEMMATISED))
        self.dictionaries: list[str] = chosen["dictionary"].unique().to_list()
        rows = rows.with_columns(pl.col("text").fill_null(""))
        if sieve:
            rows = rows.filter(sieve(rows, self.dictionaries))
        first, wording = distinct_rows(rows.select("slot", "lang", "text", "words"), "slot", "lang", "text")
        self.tweets = rows.drop("text", "words").with_columns(wording=wording, who=AUTHOR_NUMBER)
        own = first.select("slot", "lang").join(
            chosen, on=["slot", "lang"], how="left", maintain_order="left"
        )
        self.wordings = first.select(
            folded(first["text"]),
            own["dictionary"],
            words=pl.concat_str(pl.lit(_OPEN), pl.col("words").list.join(_CLOSE + _OPEN), pl.lit(_CLOSE)),
            length=pl.col("words").list.len(),
        )
        self.size = self.tweets.estimated_size() + self.wordings.estimated_size()
        self._kept: dict[str, pl.Series] = {}

    def kept(self, name: str) -> pl.Series:
        if name not in self._kept:
            self._kept[name] = self.tweets["kept"].str.json_decode(pl.Struct({name: pl.String})).struct[0]
        return self._kept[name]


_Key = tuple[tuple[datetime, str], ...]
_HELD: WeakKeyDictionary[GraphStore, dict[_Key, Texts]] = WeakKeyDictionary()
_SEARCHES: WeakKeyDictionary[GraphStore, int] = WeakKeyDictionary()
_LOCK = threading.Lock()


def scan(
    workspace: Stores,
    look: Callable[[Texts], T],
    slots: Collection[datetime] | None = None,
    sieve: Sieve | None = None,
) -> list[T]:
    """Look at all the tweets in order, or at least at those of some slots that pass a sieve.

    A slot is read again once its digest changes.
    """
    import psutil

    store, rows = workspace.store, {row["slot"]: row for row in workspace.catalog.rows(SLOTS)}
    sizes = {slot: row["tweets"] for slot, row in rows.items()}
    keys = [tuple((slot, rows[slot]["digest"]) for slot in bundle) for bundle in bundles(sizes)]
    # While a job is under way, the graph may be ahead of the digests.
    room = 0 if workspace.unfinished else MEMORY_SHARE * psutil.virtual_memory().total
    with _LOCK:
        earlier = _HELD.get(store, {}) if room else {}
        held = _HELD[store] = {key: earlier[key] for key in keys if key in earlier}
        searches = _SEARCHES[store] = _SEARCHES.get(store, 0) + 1 if sieve else SIEVED_SEARCHES + 1

    def visit(key: _Key) -> T:
        if (texts := held.get(key)) is None:
            with _LOCK:
                keep = searches > SIEVED_SEARCHES and sum(other.size for other in held.values()) < room
            rows = store.read(TWEET, slots=[slot for slot, _ in key], columns=COLUMNS)
            texts = Texts(rows, None if keep else sieve)
            if keep:
                with _LOCK:
                    held[key] = texts
        return look(texts)

    wanted = [key for key in keys if slots is None or any(slot in slots for slot, _ in key)]
    return list(each_bundle(visit, wanted))
