"""The author tables of some slots, from their tweets."""

from dataclasses import dataclass

import polars as pl

from graphstore.schema.authors import APPEARS, INTERACTIONS, NUMBERS, REFERS_TO, SHARES
from graphstore.schema.tables import Table
from topictide.core.slots import slot_id
from topictide.corpus.linking import identity
from topictide.corpus.linking.signatures import signatures
from topictide.queries.authors import references

COLUMNS = (*references.COLUMNS, "words", "hashtags", "follower_count")


@dataclass(frozen=True)
class People:
    """Who wrote some tweets and whom those refer to, as `identity.spellings` with each tweet's `row`."""

    posters: pl.DataFrame
    targets: pl.DataFrame

    @classmethod
    def of(cls, tweets: pl.DataFrame, originals: pl.DataFrame) -> "People":
        posters = tweets.with_row_index("row").select(
            "row", given=pl.coalesce("stated_author", "author"), name="author_name"
        )
        targets = references.references(tweets, originals).unique()
        return cls(identity.spellings(posters.drop_nulls("given")), identity.spellings(targets))

    def appearances(self) -> pl.DataFrame:
        """Return what `identity.directory` takes."""
        both = [self.posters.with_columns(tweets=1, named=0), self.targets.with_columns(tweets=0, named=1)]
        counts = pl.concat(both, how="diagonal").rename({"given": "author"}).group_by(identity.KEYS)
        return counts.agg(pl.col("tweets", "named").sum().cast(pl.Int64))

    def resolved(self, directory: pl.DataFrame) -> "People":
        return People(identity.resolved(self.posters, directory), identity.resolved(self.targets, directory))


def author_rows(tweets: pl.DataFrame, people: People) -> dict[Table, pl.DataFrame]:
    """Return each table's rows, with their `slot`. `people` are resolved, and so is the tweets' `author`."""
    tweets = tweets.with_row_index("row").rename({"id": "tweet"})
    heads = tweets.select("row", "slot", "tweet", "time", "author")
    targets = people.targets.rename({"author": "target"}).join(heads, on="row")
    # Platforms list the author who is answered among the mentions too.
    answered = targets.filter(kind="reply").select("row", "target", kind=pl.lit("mention"))
    refers = targets.unique(["row", "kind", "target"]).join(
        answered, on=["row", "target", "kind"], how="anti"
    )
    counts = refers.drop_nulls("author").group_by("slot", "kind", "target", source="author").len("count")
    links = references.links(tweets)
    first_links = links.unique("row", keep="first").select("row", "url")
    return {
        APPEARS: _appears(tweets.join(first_links, on="row", how="left"), people.posters, targets),
        REFERS_TO: refers,
        **{table: counts.filter(kind=kind) for kind, table in INTERACTIONS.items()},
        SHARES: links.join(heads, on="row"),
    }


def _appears(tweets: pl.DataFrame, posters: pl.DataFrame, targets: pl.DataFrame) -> pl.DataFrame:
    keys = ["slot", *identity.KEYS]
    posts = tweets.drop("author").join(posters, on="row").sort("row")
    posts = posts.with_columns(retweet=references.IS_RETWEET, times=pl.col("time").dt.epoch("s"))
    own = posts.filter(~pl.col("retweet"))
    marks = signatures(own)
    parts = [
        posts.group_by(keys).agg(
            tweets=pl.len(),
            retweets=pl.sum("retweet"),
            first=pl.min("time"),
            last=pl.max("time"),
            followers=pl.max("follower_count"),
        ),
        posts.filter("retweet").group_by(keys).agg(retweet_times="times"),
        own.select(*keys, "times").hstack(marks).group_by(keys).agg("times", *marks.columns),
        targets.drop("author").rename({"target": "author"}).group_by(keys).len("named"),
    ]
    rows = parts[0]
    for part in parts[1:]:
        rows = rows.join(part, on=keys, how="full", coalesce=True)
    slots = rows["slot"].unique()
    return rows.with_columns(
        pl.col("tweets", "retweets", "named").fill_null(0),
        pl.col(NUMBERS).fill_null([]),
        slot_id=pl.col("slot").replace_strict(
            slots, [slot_id(slot) for slot in slots], return_dtype=pl.String
        ),
    )
