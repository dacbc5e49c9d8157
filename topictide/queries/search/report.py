"""`search`: how many tweets match, when, in which stories and by whom, and the matches in context."""

import re
from collections.abc import Iterator
from html import escape
from pathlib import Path

import polars as pl

from graphstore.schema.tables import TIME
from topictide.core.errors import TopictideError
from topictide.core.results import Result
from topictide.core.runs import consistent
from topictide.core.slots import Timescale
from topictide.core.stores import Stores
from topictide.core.tabular import write_table
from topictide.queries.search.finding import Found, find
from topictide.queries.search.terms import Query
from topictide.queries.stories import story_rows
from topictide.queries.tweets import OWN_ID, kept_columns, kept_values
from topictide.words.spelling import ANY_VARIANT, APOSTROPHES

PAGE = 20
LEADERS = 10
"""How many stories and authors are listed."""
CONTEXT = 140
"""Characters on either side of a match."""
KEY_WORD = pl.Schema(dict.fromkeys(("before", "match", "after"), pl.String))


class Search(Result):
    """What matches a query. The figure is its course over time."""

    query: str
    reading: str
    """How the query was read."""
    tweets: int
    authors: int
    volume: pl.DataFrame
    """The matching `tweets` of every `slot`, and their `share` of it."""
    stories: pl.DataFrame
    """Those with the most matching `tweets`, and the `share` of each that matches."""
    top_authors: pl.DataFrame
    matches: pl.DataFrame
    """One page, by time: each `text`, and its first `match` with what comes `before` and `after`."""
    scale: Timescale

    def __repr__(self) -> str:
        return f"{self.summary}\n\n{super().__repr__()}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.summary)}</p>{super()._repr_html_()}"

    @property
    def summary(self) -> str:
        return f"Read as {self.reading}.\nTweets: {self.tweets:,}. Authors: {self.authors:,}."


@consistent
def search(
    workspace: Stores,
    query: str,
    *,
    run: str | None = None,
    limit: int | None = PAGE,
    page: int = 1,
    output: str | Path | None = None,
) -> Search:
    """Count the tweets that match a query, and return a `page` of `limit` of them. `output` gets them all.

    A query has words, "exact phrases", OR, -word, #tag, @name, from:, lang:, since:, until:, story: and column:value.

    >>> found = workspace.search('veldmere (rain OR fire) -"chain mail"')
    >>> counts = found.tweets, found.authors
    """
    if page < 1 or (limit is not None and limit < 1):
        raise TopictideError("--page and --limit must be at least 1.")
    found = find(workspace, query, run=run, stories=True)
    if output:
        write_table(in_context(found), Path(output))
    sizes = workspace.slot_sizes()
    slots = pl.DataFrame({"slot": list(sizes), "all": list(sizes.values())}, {"slot": TIME, "all": pl.Int64})
    tweets = pl.col("tweets").fill_null(0)
    volume = slots.join(found.occurs, on="slot", how="left").sort("slot")
    (authors, top_authors), size = by_author(found), limit or found.tweets.height
    return Search(
        query=query,
        reading=str(found.query),
        tweets=found.tweets.height,
        authors=authors,
        volume=volume.select("slot", tweets, share=(tweets / pl.col("all").clip(1)).round(6)),
        stories=by_story(found),
        top_authors=top_authors,
        matches=pl.concat(in_context(found, slice((page - 1) * size, page * size))),
        scale=workspace.timescale(),
    )


def by_story(found: Found) -> pl.DataFrame:
    if not found.run:
        return pl.DataFrame(schema={"story": str, "label": str, "tweets": int, "share": float})
    counts = found.tweets.group_by("story").agg(tweets=pl.len().cast(pl.Int64)).cast({"story": pl.String})
    shown = (
        story_rows(found.workspace, found.run)
        .filter(~pl.col("hidden"))
        .select("story", "label", all="tweets")
    )
    rows = shown.join(counts, on="story").sort("tweets", "story", descending=[True, False]).head(LEADERS)
    return rows.select("story", "label", "tweets", share=(pl.col("tweets") / pl.col("all")).round(6))


def by_author(found: Found) -> tuple[int, pl.DataFrame]:
    """Count the matches' authors, and list those with the most."""
    counts = found.tweets.lazy().select("who").with_row_index().drop_nulls().group_by("who")
    authors = counts.agg(pl.max("index"), tweets=pl.len().cast(pl.Int64)).collect()
    top = authors.filter(pl.col("tweets") >= pl.col("tweets").top_k(LEADERS).min())
    latest = found.tweets.select("author", name="author_name")[top["index"]].with_columns(top["tweets"])
    leaders = latest.lazy().sort("tweets", "author", descending=[True, False]).head(LEADERS)
    return authors.height, leaders.collect()


def marker(query: Query) -> re.Pattern[str]:
    """Return a pattern with one group, for what the query finds in a text as it is written."""
    patterns = "|".join(sorted(set(query.patterns()), key=lambda pattern: (-len(pattern), pattern)))
    written = patterns.translate(ANY_VARIANT).replace("'", f"['{APOSTROPHES}]")
    return re.compile(f"({written or '(?!)'})", re.IGNORECASE)


def in_context(found: Found, page: slice = slice(None)) -> Iterator[pl.DataFrame]:
    marked, kept = marker(found.query), kept_columns(found.workspace, KEY_WORD)

    def key_word(text: str) -> tuple[str, str, str]:
        start, end = match.span() if (match := marked.search(text)) else (0, 0)
        before = "…" + text[start - CONTEXT : start] if start > CONTEXT else text[:start]
        return before, text[start:end], text[end : end + CONTEXT] + "…" * (len(text) > end + CONTEXT)

    columns = ["source_id", "time", "author", "author_name", "lang", "text", "kept"]
    for rows in found.rows(columns, page):
        parts = pl.DataFrame(list(map(key_word, rows["text"].fill_null(""))), KEY_WORD, orient="row")
        ids = OWN_ID.alias("id"), pl.col("id").alias("key")
        yield rows.select(*ids, *columns[1:5], *parts, "text", *kept_values(kept))
