"""Reading who retweeted, quoted, answered and mentioned whom."""

from collections.abc import Collection
from datetime import datetime

import polars as pl

from graphstore.schema.authors import INTERACTIONS, REFERS_TO
from graphstore.schema.corpus import TWEET
from topictide.core.stores import Stores
from topictide.queries.tweets import OWN_ID


def author_edges(stores: Stores) -> pl.DataFrame:
    """Return `slot`, `source`, `target`, `count` and `kind`. Authors who answer themselves are included."""
    return pl.concat(
        stores.store.read(table).with_columns(kind=pl.lit(kind)) for kind, table in INTERACTIONS.items()
    )


def interactions(stores: Stores, slots: Collection[datetime] | None = None) -> pl.DataFrame:
    """Return `slot`, `tweet` (its key), `time`, `source`, `target` and `kind`, in order of time."""
    columns = ["slot", "tweet", "time", "author", "target", "kind"]
    return stores.store.read(REFERS_TO, slots=slots, columns=columns).rename({"author": "source"})


def interaction_table(stores: Stores, slots: Collection[datetime]) -> pl.DataFrame:
    """Return interactions as users see them, with each `tweet` under its own id."""
    ids = stores.store.read(TWEET, slots=slots, columns=["id", "source_id"]).select(tweet=OWN_ID, key="id")
    rows = interactions(stores, slots).rename({"tweet": "key"}).join(ids, on="key", maintain_order="left")
    return rows.select("tweet", "time", "source", "target", "kind", "key")
