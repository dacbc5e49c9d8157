"""Reading who retweeted, quoted, answered and mentioned whom."""

from collections.abc import Collection
from datetime import datetime

import polars as pl

from graphstore.schema.authors import INTERACTIONS, REFERS_TO
from topictide.core.stores import Stores


def author_edges(
    stores: Stores, kinds: Collection[str] = tuple(INTERACTIONS), slots: Collection[datetime] | None = None
) -> pl.DataFrame:
    """Return `slot`, `source`, `target`, `count` and `kind`. Authors who answer themselves are included."""
    return pl.concat(
        stores.store.read(INTERACTIONS[kind], slots=slots).with_columns(kind=pl.lit(kind)) for kind in kinds
    )


def interactions(stores: Stores, slots: Collection[datetime] | None = None) -> pl.DataFrame:
    """Return `slot`, `tweet` (its key), `time`, `source`, `target` and `kind`, in order of time."""
    columns = ["slot", "tweet", "time", "author", "target", "kind"]
    return stores.store.read(REFERS_TO, slots=slots, columns=columns).rename({"author": "source"})
