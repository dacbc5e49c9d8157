"""The author tables of some slots, from their tweets alone. A handle that is referred to stands for itself."""

from collections.abc import Collection, Mapping
from datetime import datetime

import polars as pl

from graphstore.schema.authors import APPEARS, INTERACTIONS, REFERS_TO, SHARES
from graphstore.schema.tables import Table
from topictide.core.bundles import slot_spans
from topictide.core.slots import slot_id
from topictide.corpus.linking.signatures import signatures
from topictide.queries.authors import references

Tables = dict[Table, pl.DataFrame]
IDENTIFIED = pl.col("name") != pl.col("given")


def author_rows(tweets: pl.DataFrame, originals: pl.DataFrame = references.NO_ORIGINALS) -> Tables:
    """Return each table's rows with their `slot`, given whole tweets with theirs."""
    tweets = tweets.with_row_index("row").with_columns(retweet=references.IS_RETWEET)
    heads = tweets.select("slot", "time", "author", tweet="id")
    targets = references.references(tweets, originals)
    targets = targets.hstack(heads[targets["row"]]).with_columns(target="given", identified=IDENTIFIED)
    refers = targets.with_columns(handle=pl.when(~pl.col("identified")).then("name"))
    links = references.links(tweets)
    first_links = links.unique("row", keep="first").select("row", "url")
    return {
        APPEARS: _appears(tweets.join(first_links, on="row", how="left", maintain_order="left"), targets),
        **with_sums(refers),
        SHARES: links.hstack(heads[links["row"]]),
    }


def with_sums(refers: pl.DataFrame) -> Tables:
    """Return rows of REFERS_TO, and the edges between authors that sum them up."""
    counts = refers.drop_nulls("author").group_by("slot", "kind", "target", source="author").len("count")
    return {REFERS_TO: refers, **{table: counts.filter(kind=kind) for kind, table in INTERACTIONS.items()}}


def in_slots(tables: Mapping[Table, pl.DataFrame], slots: Collection[datetime]) -> dict[datetime, Tables]:
    """Part rows by slot, in the form in which they are written."""
    parts: dict[datetime, Tables] = {slot: {} for slot in slots}
    for table, rows in tables.items():
        rows = rows.select(table.schema.names()).cast(table.schema).sort("slot", *table.order)
        spans, rows, nothing = slot_spans(rows), rows.drop("slot"), table.empty()
        for slot, own in parts.items():
            own[table] = rows.slice(*spans[slot]) if slot in spans else nothing
    return parts


def _appears(tweets: pl.DataFrame, targets: pl.DataFrame) -> pl.DataFrame:
    given = pl.coalesce("stated_author", "author")
    posts = tweets.drop_nulls("author").with_columns(given=given, name=pl.coalesce("author_name", given))
    posts = posts.with_columns(identified=IDENTIFIED)
    keys, second = ["slot", "author", "name", "identified"], pl.col("time").dt.epoch("s")
    own, columns = posts.filter(~pl.col("retweet")), [*keys, "time", "follower_count"]
    marks = signatures(own).with_columns(own.select(times=second))
    entries = [
        own.select(columns).hstack(marks),
        posts.filter("retweet").select(*columns, retweet_times=second),
        targets.select("slot", "name", "identified", author="target"),
    ]
    rows = (
        pl.concat(entries, how="diagonal")
        .group_by(keys)
        .agg(
            pl.col("retweet_times", *marks.columns).drop_nulls(),
            named=pl.col("time").null_count(),
            tweets=pl.count("time"),
            retweets=pl.count("retweet_times"),
            first=pl.min("time"),
            last=pl.max("time"),
            followers=pl.max("follower_count"),
        )
    )
    slots = tweets["slot"].unique()
    ids = pl.Series([slot_id(slot) for slot in slots], dtype=pl.String)
    return rows.with_columns(
        handle=pl.col("name").str.to_lowercase(), slot_id=pl.col("slot").replace_strict(slots, ids)
    )
