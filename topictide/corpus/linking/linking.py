"""The pass after slots are written, which settles what a slot cannot know alone. It may be repeated."""

from collections.abc import Collection
from datetime import datetime
from functools import partial

import polars as pl

from graphstore.catalog.tables import SLOTS
from graphstore.schema.authors import APPEARS, REFERS_TO, SHARES
from graphstore.schema.corpus import TWEET
from graphstore.store import GraphStore, Part
from topictide.core.bundles import blocks
from topictide.core.cache import by_block
from topictide.core.progress import log
from topictide.core.stores import Stores
from topictide.corpus.linking import identity
from topictide.corpus.linking.rows import Tables, author_rows, in_slots, with_sums
from topictide.corpus.merging import slot_rows
from topictide.queries.authors import references
from topictide.words import Lexicon

REFERENCES = [column for tweet, author, _ in references.KINDS.values() for column in (tweet, author)]


def handles_in(store: GraphStore, slots: Collection[datetime]) -> pl.Series:
    return store.read(APPEARS, slots=slots, columns=["handle"])["handle"].unique()


def link_slots(stores: Stores, changed: Collection[datetime], held: pl.Series) -> None:
    """Settle the `changed` slots, which `held` these handles before, and the others that this affects."""
    store, slots = stores.store, stores.slot_sizes().keys()
    if slots <= set(changed):
        _attribute(stores, slots)
        _identify(stores, store.read(APPEARS, columns=["slot", *identity.COLUMNS]))
        if _has_blocks(stores):  # so that the next slot finds them in the cache
            _spellings(stores)
            _unattributed(stores)
    elif changed:
        referring = _referring(stores, changed) - set(changed)
        held = pl.concat([held, handles_in(store, referring)])
        _attribute(stores, touched := slots & {*changed, *referring})
        handles = pl.concat([held, _ambiguous(stores, handles_in(store, touched))]).unique().to_list()
        _identify(stores, store.read(APPEARS, columns=["slot", *identity.COLUMNS], where={"handle": handles}))


def _has_blocks(stores: Stores) -> bool:
    return len(blocks(stores.slot_sizes())) > 1


def _spellings(stores: Stores) -> pl.DataFrame:
    """Return hashes of each `handle`, and of each `spelling` that it has, with any id."""

    def read(slots: Collection[datetime]) -> pl.DataFrame:
        rows = stores.store.read(APPEARS, slots=slots, columns=["handle", "name", "author", "identified"])
        spelling = pl.col("name").hash() ^ pl.when("identified").then("author").hash(1)
        return rows.select(pl.col("handle").hash(), spelling=spelling).unique("spelling")

    return pl.concat(by_block(stores, "spellings", stores.slot_sizes(), read))


def _ambiguous(stores: Stores, handles: pl.Series) -> pl.Series:
    """Leave out the handles that have one spelling in a large workspace. Those are right as they are written."""
    if not _has_blocks(stores):
        return handles
    own = (
        _spellings(stores)
        .filter(pl.col("handle").is_in(handles.hash().implode()))
        .unique("spelling")["handle"]
    )
    return handles.filter(handles.hash().is_in(own.filter(own.is_duplicated()).implode()))


def _write(store: GraphStore, parts: dict[datetime, Tables]) -> None:
    store.write([Part(rows, slot) for slot, rows in parts.items()])


def _unattributed_in(stores: Stores, slots: Collection[datetime]) -> pl.DataFrame:
    read = (
        stores.store.read(TWEET, slots=group, columns=["slot", *REFERENCES])
        for group in stores.bundles(slots)
    )
    return pl.concat(map(references.unattributed, read))


def _unattributed(stores: Stores) -> pl.DataFrame:
    return pl.concat(by_block(stores, "unattributed", stores.slot_sizes(), partial(_unattributed_in, stores)))


def _referring(stores: Stores, slots: Collection[datetime]) -> set[datetime]:
    """Return the slots with tweets that refer to these slots' tweets without naming their authors."""
    store = stores.store
    ids = pl.concat(store.read(TWEET, slots=slots, columns=references.IDS).get_columns()).drop_nulls()
    if _has_blocks(stores):  # where the store's index would lead to many slots by chance
        return set(_unattributed(stores).filter(pl.col("reference").is_in(ids.implode()))["slot"].unique())
    known = ids.to_list()
    found: set[datetime] = set()
    for tweet, author, _ in references.KINDS.values():
        rows = store.read(TWEET, columns=["slot", author], where={tweet: known})
        found.update(rows.filter(pl.col(author).is_null())["slot"].unique())
    return found


def _attribute(stores: Stores, slots: Collection[datetime]) -> None:
    """Derive again the slots whose tweets refer to others without saying whose those are."""
    store = stores.store
    if (unattributed := _unattributed_in(stores, slots)).is_empty():
        return
    originals = references.stored_tweets(store, unattributed["reference"])
    if not stores.catalog.fact("erasing"):  # which alone takes stored tweets away
        unattributed = unattributed.join(originals, on="reference", how="semi")
    for group in filter(None, stores.bundles(unattributed["slot"].unique())):
        _write(store, in_slots(author_rows(store.read(TWEET, slots=group), originals), group))


def _identify(stores: Stores, appearances: pl.DataFrame) -> None:
    """Rewrite the slots in which a name has the wrong author, given every appearance of some handles."""
    store, directory = stores.store, identity.directory(appearances)
    wrong = appearances.filter(~pl.col("identified")).join(directory, on=["name", "author"], how="anti")
    right = directory.join(wrong, on="name", how="semi")

    def corrected(name: pl.Expr, author: str) -> pl.Expr:
        return name.replace_strict(right["name"], right["author"], default=pl.col(author)).alias(author)

    posting = wrong.filter(pl.col("tweets") > 0)
    for group in filter(None, stores.bundles(wrong["slot"].unique())):
        appears, refers = (store.read(table, slots=group) for table in (APPEARS, REFERS_TO))
        appears = appears.with_columns(corrected(pl.when(~pl.col("identified")).then("name"), "author"))
        tables = {APPEARS: appears, REFERS_TO: refers.with_columns(corrected(pl.col("handle"), "target"))}
        graphs: dict[datetime, Tables] = {}
        if posting["slot"].is_in(group).any():
            given = pl.coalesce("stated_author", "author")
            author = corrected(pl.when(given == pl.coalesce("author_name", given)).then(given), "author")
            tweets = store.read(TWEET, slots=group)
            tweets = tweets.with_columns(author, stated_author=pl.when(given != author).then(given))
            graphs = _graphs(stores, tweets)
            tables[SHARES] = store.read(SHARES, slots=group)
            for table in (REFERS_TO, SHARES):
                tables[table] = (
                    tables[table].drop("author").join(tweets.select("author", tweet="id"), on="tweet")
                )
        parts = in_slots(tables | with_sums(tables[REFERS_TO]), group)
        _write(store, {slot: graphs.get(slot, {}) | rows for slot, rows in parts.items()})
    if (
        matched := right.join(posting, on="name", how="semi")
        .filter(pl.col("name") != pl.col("author"))
        .height
    ):
        log.info("Matched %s handles to the ids that other records give them.", f"{matched:,}")


def _graphs(stores: Stores, tweets: pl.DataFrame) -> dict[datetime, Tables]:
    """Return the graphs of slots whose tweets have new authors, and record their digests.

    The catalog goes first, since after a crash the slots' old rows still show that they are outdated.
    """
    from topictide.corpus.slot_graph import slot_graphs

    stores.catalog.put(SLOTS, list(slot_rows(tweets, Lexicon.stored(stores).digest).values()))
    return slot_graphs(tweets, stores.store.derived)
