"""Taking erased authors out of the tweets of others who mention, answer, quote or link to them."""

import re
from collections.abc import Callable, Collection

import polars as pl

from graphstore.schema.authors import APPEARS
from graphstore.store import GraphStore
from topictide.corpus.suppression import Suppression
from topictide.queries.authors.references import KINDS, MENTIONS, NAMING_ID, PROFILE_LINK

BLANK = "…"


def aliases(store: GraphStore, ids: Collection[str], handles: Collection[str]) -> tuple[set[str], set[str]]:
    """Return the ids that files give with these handles, and the handles, in lower case, of all those ids."""
    every = {*ids, *_identities(store, "handle", handles)["author"]}
    handles = {*handles, *_identities(store, "author", every)["handle"]}
    # R and JavaScript round long ids to doubles. Under one handle, the rounded id is the same account.
    doubles = pl.Series(list(every), dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls()
    same = _identities(store, "handle", handles)["author"]
    return {*every, *same.filter(same.cast(pl.Float64, strict=False).is_in(doubles.implode()))}, {*handles}


def namesakes(store: GraphStore, ids: Collection[str], handles: Collection[str]) -> pl.DataFrame:
    """Return the `author` and `handle` of accounts that post under one of these handles, with another id."""
    rows = _identities(store, "handle", handles).filter(pl.col("tweets") > 0, ~pl.col("author").is_in(ids))
    return rows.select("author", "handle").unique().sort("handle", "author")


def _identities(store: GraphStore, column: str, values: Collection[str]) -> pl.DataFrame:
    rows = store.read(APPEARS, columns=["author", "handle", "identified", "tweets"], where={column: values})
    return rows.filter("identified")


def redacted(tweets: pl.DataFrame, suppression: Suppression) -> pl.DataFrame:
    """Return the same rows, with no field, mention or link that names an erased author."""
    if not suppression.erased:
        return tweets

    def among(values: pl.Series) -> pl.Series:
        values = values.drop_nulls().unique()
        lower = values.str.to_lowercase()
        handles = pl.concat([suppression.among("handle", lower), suppression.among("alias", lower)])
        return pl.concat(
            [
                suppression.among("author", values),
                values.filter(lower.is_in(handles.implode())),
            ]
        )

    for tweet, author, name in (KINDS["quote"], KINDS["reply"]):
        gone = among(pl.concat([tweets[author], tweets[name]])).implode()
        kept = ~(pl.col(author).is_in(gone) | pl.col(name).is_in(gone)).fill_null(False)
        tweets = tweets.with_columns(
            pl.when(kept).then(pl.col(author, name)),
            pl.when(kept | ~pl.col(tweet).str.contains(NAMING_ID)).then(tweet),
        )
    links = tweets["links"].explode().drop_nulls().unique()
    owners = links.str.extract(PROFILE_LINK, 2)
    their_links = links.filter(owners.is_in(among(owners).implode())).implode()
    return _without_mentions(tweets, among).with_columns(
        pl.col("links").list.filter(~pl.element().is_in(their_links)),
        *(_blanked(tweets[column], among) for column in ("text", "kept")),
    )


def to_redact(tweets: pl.DataFrame, suppression: Suppression) -> pl.DataFrame:
    """Return the rows that `redacted` would change."""
    return tweets.filter(tweets.hash_rows() != redacted(tweets, suppression).hash_rows())


def _without_mentions(tweets: pl.DataFrame, among: Callable[[pl.Series], pl.Series]) -> pl.DataFrame:
    columns = ("mentions", "mention_names")
    gone = among(pl.concat(tweets[column].explode() for column in columns)).implode()
    ids, names = (pl.col(column).list.eval((~pl.element().is_in(gone)).arg_true()) for column in columns)
    return tweets.with_columns(pl.col(columns).list.gather(ids.list.set_intersection(names).list.sort()))


def _blanked(texts: pl.Series, among: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Put BLANK for each erased handle that follows an @ or stands in a link."""
    text, rows = pl.col("text"), texts.to_frame("text").with_row_index("row")
    found = [
        *(text.str.extract_all(pattern).list.eval(pl.element().str.slice(1)) for pattern in MENTIONS),
        text.str.extract_all(PROFILE_LINK).list.eval(pl.element().str.extract(PROFILE_LINK, 2)),
    ]
    handles = rows.select("row", "text", handle=pl.concat_list(found)).explode("handle")
    hits = handles.filter(pl.col("handle").is_in(among(handles["handle"]).implode()))
    hits = hits.group_by("row", "text").agg(pl.col("handle").unique().sort(descending=True))
    blanked = [
        re.sub(rf"(?<=[@＠/])(?:{'|'.join(map(re.escape, names))})(?![A-Za-z0-9_])", BLANK, original)
        for _, original, names in hits.iter_rows()
    ]
    return texts.clone().scatter(hits["row"], pl.Series(blanked, dtype=pl.String))
