"""Writing the author tables of the slots that changed, and of those whose handles now mean someone else."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime

import polars as pl

from graphstore.catalog.tables import SLOTS
from graphstore.schema.authors import APPEARS
from graphstore.schema.corpus import TWEET
from graphstore.store import GraphStore, Part
from topictide.core.bundles import bundles, by_slot
from topictide.core.progress import log, progress
from topictide.core.stores import Stores
from topictide.corpus.linking import identity
from topictide.corpus.linking.rows import COLUMNS, People, author_rows
from topictide.corpus.merging import slot_digest
from topictide.queries.authors import references
from topictide.words import Lexicon

Bundles = Sequence[Sequence[datetime]]
COUNTS = (*identity.KEYS, "tweets", "named")


def link_slots(stores: Stores, changed: Collection[datetime] | None = None) -> None:
    """Bring the author tables into line with the tweets of the `changed` slots, or of all. May be repeated."""
    store, sizes = stores.store, stores.slot_sizes()
    slots = sizes.keys() & (sizes if changed is None else changed)
    if not slots:
        return
    if slots != sizes.keys():
        slots |= _referring(store, slots)
    groups = list(bundles({slot: sizes[slot] for slot in slots}))
    originals = _originals(store, groups)
    counts = pl.concat(People.of(tweets, originals).appearances() for tweets in _read(store, groups))
    directory = identity.directory(counts)
    if slots != sizes.keys():
        directory, stale = _with_other_slots(store, slots, counts)
        # These go first: once the changed slots are written, nothing tells which handles they used to hold.
        if stale := list(bundles({slot: sizes[slot] for slot in stale})):
            _write(stores, stale, _originals(store, stale), _stored_directory(store, stale, directory))
    _write(stores, groups, originals, directory)


def _read(
    store: GraphStore, groups: Bundles, columns: Sequence[str] = references.COLUMNS
) -> Iterator[pl.DataFrame]:
    return (store.read(TWEET, slots=slots, columns=columns) for slots in groups)


def _referring(store: GraphStore, slots: Collection[datetime]) -> set[datetime]:
    """Return the slots with tweets that refer to these slots' tweets without naming their authors."""
    ids = store.read(TWEET, slots=slots, columns=references.IDS)
    known = pl.concat(ids.get_columns()).drop_nulls().to_list()
    found: set[datetime] = set()
    for tweet, author, _ in references.KINDS.values():
        rows = store.read(TWEET, columns=["slot", author], where={tweet: known})
        found.update(rows.filter(pl.col(author).is_null())["slot"].unique())
    return found


def _originals(store: GraphStore, groups: Bundles) -> pl.DataFrame:
    columns = [column for tweet, author, _ in references.KINDS.values() for column in (tweet, author)]
    return references.stored_tweets(
        store, pl.concat(map(references.unattributed, _read(store, groups, columns)))
    )


def _with_other_slots(
    store: GraphStore, slots: set[datetime], counts: pl.DataFrame
) -> tuple[pl.DataFrame, set[datetime]]:
    """Return the directory of the handles that these slots hold or held, and the other slots that it outdates."""
    before = store.read(APPEARS, slots=slots, columns=["handle"])["handle"]
    handles = pl.concat([before, counts["handle"]]).unique().to_list()
    others = store.read(APPEARS, columns=["slot", *COUNTS], where={"handle": handles})
    others = others.filter(~pl.col("slot").is_in(list(slots)))
    directory = identity.directory(pl.concat([counts, others.select(COUNTS)]))
    stale = others.filter(~pl.col("identified")).join(directory, on=["name", "author"], how="anti")
    return directory, set(stale["slot"].unique())


def _stored_directory(store: GraphStore, groups: Bundles, newer: pl.DataFrame) -> pl.DataFrame:
    """Add to a directory what these slots already make of their other handles."""
    slots = [slot for group in groups for slot in group]
    stored = store.read(APPEARS, slots=slots, columns=identity.KEYS).filter(~pl.col("identified"))
    return pl.concat([newer, stored.select("name", "author")]).unique("name", keep="first")


def _write(stores: Stores, groups: Bundles, originals: pl.DataFrame, directory: pl.DataFrame) -> None:
    matched: set[str] = set()
    with progress("Linking authors", "slots", sum(map(len, groups))) as advance:
        for slots, stored in zip(groups, _read(stores.store, groups, COLUMNS), strict=True):
            people = People.of(stored, originals).resolved(directory)
            authors = stored["author"].clone().scatter(people.posters["row"], people.posters["author"])
            tweets = stored.with_columns(authors)
            renamed = tweets.filter(authors != stored["author"])
            matched.update(renamed["author_name"].drop_nulls())
            graphs = _renamed_graphs(stores, tweets, set(renamed["slot"]))
            tables = {
                table: by_slot(
                    rows.sort("slot", *table.order).select("slot", *table.columns).cast(table.schema), slots
                )
                for table, rows in author_rows(tweets, people).items()
            }
            stores.store.write(
                [
                    Part(
                        {
                            **graphs.get(slot, {}),
                            **{table: rows[slot].drop("slot") for table, rows in tables.items()},
                        },
                        slot,
                    )
                    for slot in slots
                ]
            )
            advance(len(slots))
    if matched:
        log.info("Matched %s handles to the ids that other records give them.", f"{len(matched):,}")


def _renamed_graphs(stores: Stores, linked: pl.DataFrame, slots: set[datetime]) -> dict[datetime, dict]:
    """Return the graphs of the slots in which a tweet's author changes, and record their new digests."""
    if not slots:
        return {}
    from topictide.corpus.slot_graph import slot_graph

    given, lexicon = pl.coalesce("stated_author", "author"), Lexicon.stored(stores)
    authors = linked.filter(pl.col("slot").is_in(list(slots)))["author"]
    tweets = stores.store.read(TWEET, slots=slots).with_columns(
        authors, stated_author=pl.when(given != authors).then(given)
    )
    parts = {slot: own.drop("slot") for slot, own in by_slot(tweets, slots).items()}
    # The catalog goes first. After a crash, the slot's old rows still show that it is outdated.
    stores.catalog.put(
        SLOTS,
        [
            {"slot": slot, "tweets": own.height, "digest": slot_digest(own, lexicon.digest)}
            for slot, own in parts.items()
        ],
    )
    return {slot: dict(slot_graph(slot, own).rows) for slot, own in parts.items()}
