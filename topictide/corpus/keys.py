"""`keys`: from the rows of the user's data frame to the stored tweets."""

from typing import Any, Unpack

import polars as pl

from topictide.core.errors import TopictideError
from topictide.core.options import PostOptions
from topictide.core.stores import Stores
from topictide.corpus.ingest import read_options


def keys(workspace: Stores, frame: Any, **options: Unpack[PostOptions]) -> pl.Series:
    """Return the `key` of each row of a data frame that was ingested, given the same options.

    It is null for a row that was rejected or erased. With it, a frame without ids joins to the exports.

    >>> import polars as pl
    >>> posts, study = pl.read_csv("posts.csv"), Workspace("study")
    >>> main = study.run(posts)
    >>> coded = posts.with_columns(study.keys(posts)).join(study.table("assignments"), on="key", how="left")
    """
    from topictide.readers import batches, expand, ids

    source, *others = expand([frame])
    if others or not isinstance(source.content, pl.DataFrame):
        raise TopictideError("Only the rows of a data frame have keys.\nRead the file into one first.")
    options.pop("slot", None)
    read = list(batches(source, read_options(workspace, options)))
    tweets = pl.concat(batch.tweets for batch in read)
    # A post whose id another post had is stored under one made from its content.
    parted = ids.made(tweets).set(tweets["id"].str.contains(ids.MADE), None)
    found = _stored(workspace, parted).fill_null(_stored(workspace, tweets["id"]))
    rows = pl.concat(batch.rows for batch in read)
    return pl.Series("key", [None] * source.content.height, pl.String).scatter(rows, found)


def _stored(workspace: Stores, keys: pl.Series) -> pl.Series:
    return keys.set(
        ~keys.is_in(workspace.store.locate(keys.drop_nulls().unique())["id"].implode()).fill_null(False), None
    )
