"""What is known of each author across the corpus. It is stored, and worked out again once the tweets change."""

import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime

import polars as pl

from graphstore.catalog.tables import SLOTS
from graphstore.errors import BusyError
from graphstore.schema.authors import APPEARS, COPOSTING_GROUP, PROFILE
from graphstore.schema.corpus import TWEET
from graphstore.schema.tables import Table
from graphstore.store import GraphStore, Part
from topictide.core.digests import digest
from topictide.core.stores import Stores
from topictide.queries.authors.interactions import author_edges
from topictide.queries.authors.standing import with_standing

AUTOMATED = 0.5
"""An account with at least this score is marked."""
DEFERRED = "deferred"
_SETTLING = threading.RLock()


def profiles(
    stores: Stores, columns: Sequence[str] | None = None, authors: Collection[str] | None = None
) -> pl.DataFrame:
    """Return the columns of PROFILE, with `author` for `id`, for all authors or some."""
    names = ["id" if name == "author" else name for name in columns or PROFILE.columns]
    if _is_ready(stores):
        rows = stores.store.read(PROFILE, columns=names, where=None if authors is None else {"id": authors})
    else:
        rows = _worked_out(stores)[PROFILE]
        rows = (rows if authors is None else rows.filter(pl.col("id").is_in(list(authors)))).select(names)
    return rows.rename({"id": "author"}, strict=False)


def stored_groups(stores: Stores) -> pl.DataFrame:
    rows = stores.store.read(COPOSTING_GROUP) if _is_ready(stores) else _worked_out(stores)[COPOSTING_GROUP]
    return rows.drop("id")


def marked_authors(stores: Stores) -> pl.Series:
    return profiles(stores, ["author", "automated"]).filter(pl.col("automated") >= AUTOMATED)["author"]


def marked_among(store: GraphStore, authors: pl.Series) -> pl.Series:
    """Return those of some authors that the stored profiles mark, for a worker that has no catalog."""
    where = {"id": authors.drop_nulls().unique().to_list()}
    return store.read(PROFILE, columns=["id", "automated"], where=where).filter(
        pl.col("automated") >= AUTOMATED
    )["id"]


def marked_in(store: GraphStore, slots: Collection[datetime]) -> pl.Series:
    """Return the authors whom their posts in some slots alone would mark."""
    from topictide.queries.authors.automation import COLUMNS, automation

    scores = automation(store.read(APPEARS, slots=slots, columns=COLUMNS))[0]
    return scores.filter(pl.col("automated") >= AUTOMATED)["author"]


def store_profiles(stores: Stores) -> None:
    """Keep the profiles for later commands. The caller is the workspace's writer."""
    if not _is_stored(stores):
        stores.store.write([Part(_worked_out(stores))])
        stores.catalog.record(profiles=_corpus_digest(stores))


def defer_profiles(stores: Stores) -> bool:
    """Leave storing them to their first use, and tell whether that can be. Others may query a server at any time."""
    if stores.config.graph:
        return False
    if not _is_stored(stores):
        stores.catalog.record(profiles=DEFERRED)
        stores.store.write([Part({table: table.empty() for table in (PROFILE, COPOSTING_GROUP)})])
    return True


def settle_profiles(stores: Stores) -> None:
    """Store the profiles if that was deferred, unless the workspace cannot be written now."""
    if stores.catalog.fact("profiles") == DEFERRED and not stores.read_only:
        with _SETTLING, suppress(BusyError), stores.writing():
            store_profiles(stores)


def forget_profiles(stores: Stores) -> None:
    stores.catalog.record(profiles=None)


def _corpus_digest(stores: Stores) -> str:
    return digest([row["digest"] for row in stores.catalog.rows(SLOTS)])


def _is_stored(stores: Stores) -> bool:
    return bool(stores.catalog.fact("profiles") == _corpus_digest(stores))


def _is_ready(stores: Stores) -> bool:
    settle_profiles(stores)
    return _is_stored(stores)


def _worked_out(stores: Stores) -> dict[Table, pl.DataFrame]:
    from topictide.queries.authors.automation import automation

    appearances = stores.store.read(
        APPEARS, columns=[name for name in APPEARS.columns if name not in ("slot_id", "handle")]
    )
    scores, groups = automation(appearances)
    rows = with_standing(_activity(appearances), author_edges(stores)).join(scores, on="author", how="left")
    rows = rows.with_columns(pl.col("automated").fill_null(0), id="author")
    members = rows.drop_nulls("group").sort("author").group_by("group").agg(members="author")
    groups = _with_examples(stores, groups).join(members, on="group").with_columns(id=pl.col("group"))
    return {PROFILE: PROFILE.conform(rows), COPOSTING_GROUP: COPOSTING_GROUP.conform(groups)}


def _activity(appearances: pl.DataFrame) -> pl.DataFrame:
    """An author's name is the latest that they posted under. One that comes with an id is better than a bare id."""
    spelling = pl.col("author").hash() ^ pl.col("name").hash(1) ^ pl.col("identified").cast(pl.UInt64)
    spelt = appearances.group_by(spelling=spelling).agg(
        pl.first("author", "name", "identified"),
        pl.sum("tweets", "retweets", "named"),
        pl.min("first"),
        pl.max("last", "followers"),
    )
    several = pl.col("author").is_duplicated()
    chosen = (
        spelt.filter(several)
        .sort("identified", "last", "named", "name")
        .group_by("author")
        .agg(pl.last("name"), pl.sum("tweets", "retweets"), pl.min("first"), pl.max("last", "followers"))
    )
    return pl.concat([chosen, spelt.filter(~several).select(chosen.columns)])


def _with_examples(stores: Stores, groups: pl.DataFrame) -> pl.DataFrame:
    times = pl.from_epoch(pl.col("first", "last", "times")).dt.replace_time_zone("UTC")
    groups = groups.with_columns(times)
    slots = stores.calendar.slots(groups["times"]).to_list() if groups.height else []
    tweets = stores.store.read(
        TWEET, slots=slots, columns=["author", "time", "text"], where={"author": groups["author"].to_list()}
    )
    examples = tweets.group_by("author", times=pl.col("time").dt.truncate("1s")).agg(example=pl.first("text"))
    return groups.join(examples, on=["author", "times"], how="left")
