"""Turn the strings of one piece into tweets, and reject what cannot be one."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from graphstore.schema.corpus import TWEET
from topictide.readers import ids
from topictide.readers.options import MAX_TEXT_CHARACTERS, ReadOptions
from topictide.readers.raw import Raw, kept_column
from topictide.readers.survey import Settled
from topictide.readers.texts import clean_texts, language
from topictide.readers.times import NUMERIC_DATE, parse_times

_COLUMNS = list(TWEET.columns)[: list(TWEET.columns).index("kept") + 1]
_REJECTED = {"line": pl.Int64, "reason": pl.String, "record": pl.String}
_NOTICES = {"kind": pl.String, "id": pl.String}
_QUOTED_CHARACTERS = 100_000  # of a rejected record

_ROUNDED = (
    "Ids were rounded, as a spreadsheet does to long numbers, so posts are told apart by time, author and "
    "text instead."
)
_ROUNDED_TIMES = "Times come from rounded ids, and may be some minutes out."


@dataclass(frozen=True)
class Batch:
    """One piece of a file. Each of its records is a tweet, is rejected or is ignored."""

    tweets: pl.DataFrame
    rejected: pl.DataFrame
    """line, reason, record."""
    ignored: int
    notices: pl.DataFrame
    """kind ("tweet" or "author") and id of the ignored records that ask for an erasure."""
    replaced: int
    """Bad bytes."""
    columns: Mapping[str, str]
    """The column chosen for each role, and the format's name under "format"."""
    notes: tuple[str, ...]


def finish(raw: Raw, options: ReadOptions, settled: Settled) -> Batch:
    posts = _with_times(_tidied(raw.posts), options, settled)
    posts = posts.with_columns(clean_texts(posts["text"], posts["escaped"]).fill_null(""))
    posts = posts.with_columns(
        reason=_reason(), rounded=ids.is_rounded(pl.col("id"), settled.zeros) & ~_exact_platform_id()
    )
    failed = posts.filter(pl.col("reason").is_not_null())
    posts = posts.filter(pl.col("reason").is_null())

    failures = sorted([*raw.rejected, *failed.select("row", "reason").iter_rows()])
    places = raw.locate([row for row, _ in failures]) if failures else []
    rejected = [
        (line, reason, record[:_QUOTED_CHARACTERS])
        for (_, reason), (line, record) in zip(failures, places, strict=True)
    ]
    notes = {
        _ROUNDED: posts["rounded"].any(),
        _ROUNDED_TIMES: (posts["rounded"] & posts["stated_time"].is_null()).any(),
    }
    return Batch(
        tweets=_tweets(posts, options, settled),
        rejected=pl.DataFrame(rejected, _REJECTED, orient="row"),
        ignored=len(raw.notices),
        notices=pl.DataFrame([one for one in raw.notices if one.kind and one.id], _NOTICES, orient="row"),
        replaced=raw.replaced,
        columns=raw.columns,
        notes=(*raw.notes, *settled.notes, *(note for note, applies in notes.items() if applies)),
    )


def _tidied(posts: pl.DataFrame) -> pl.DataFrame:
    # Postgres stores no NUL. A space keeps the words on either side apart.
    posts = posts.with_columns(pl.col(pl.String).str.replace_all("\0", " ", literal=True))
    fields = ("id", "time", "author", "author_name", "lang", "retweet_of", "reply_to")
    posts = posts.with_columns(ids.tidy(pl.col(name)) for name in fields)
    return posts.rename({"time": "stated_time"}).with_columns(
        ids.bare(pl.col("id", "retweet_of", "reply_to")), source_id="id"
    )


def _with_times(posts: pl.DataFrame, options: ReadOptions, settled: Settled) -> pl.DataFrame:
    posts = posts.with_columns(time=parse_times(posts["stated_time"], options.tz, settled.date_order))
    if not posts["stated_time"].has_nulls():
        return posts
    from_id = pl.col("timed_by_id") & pl.col("stated_time").is_null()
    # Twitter states whole seconds, so this gives a tweet the same time in every file.
    return posts.with_columns(
        time=pl.when(from_id).then(ids.time_of(pl.col("id")).dt.truncate("1s")).otherwise("time")
    )


def _exact_platform_id() -> pl.Expr:
    return pl.col("from_platform") & ~ids.is_rounded(pl.col("id"), None)


def _reason() -> pl.Expr:
    """Say why a post is rejected, in words that many posts share so that they can be counted."""
    timeless = pl.col("time").is_null()
    return (
        pl.when(pl.col("text").str.len_chars() > MAX_TEXT_CHARACTERS)
        .then(pl.lit(f"the text is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters"))
        # A platform's post may be a picture alone; a table's row without text is a gap.
        .when((pl.col("text") == "") & ~pl.col("from_platform"))
        .then(pl.lit("there is no text"))
        .when(timeless & pl.col("stated_time").is_null())
        .then(pl.lit("there is no time"))
        .when(timeless & pl.when(timeless).then("stated_time").str.contains(NUMERIC_DATE))
        .then(pl.lit("the date cannot be read; check --date-order"))
        .when(timeless)
        .then(pl.lit("the time is incomplete or cannot be read"))
    )


def _tweets(posts: pl.DataFrame, options: ReadOptions, settled: Settled) -> pl.DataFrame:
    def exact(name: str) -> pl.Expr:
        """A rounded id would join unrelated posts or authors. A column with gaps makes pandas write 12.0."""
        value = pl.col(name)
        usable = ~ids.is_rounded(value, settled.zeros) & ~value.is_in(["0", "-1", "[]"])
        return pl.when(usable | (name == "author" and value == "0")).then(
            value.str.replace(r"^([0-9]+)\.0$", "$1")
        )

    handle = pl.col("author_name").str.strip_prefix("@")
    judged = pl.col("from_platform") | ids.is_platform_id(pl.col("id"), pl.col("time"))
    platform = (judged & ~pl.col("rounded")).fill_null(False)
    kept = {
        name: pl.col(kept_column(name)).str.strip_chars().replace("", None) for name in sorted(options.keep)
    }
    tweets = posts.select(
        "time",
        "text",
        id=pl.when(platform).then("id"),
        source_id=pl.when(~platform).then("source_id"),
        author=pl.coalesce(exact("author"), handle),
        author_name=handle,
        source_lang=language(pl.repeat(options.lang, pl.len()) if options.lang else pl.col("lang")),
        retweet_of=exact("retweet_of"),
        reply_to=exact("reply_to"),
        kept=pl.struct(**kept).struct.json_encode() if kept else pl.lit(None, pl.String),
    )
    if tweets["id"].has_nulls():
        rows = tweets["id"].is_null().arg_true()
        tweets = tweets.with_columns(tweets["id"].scatter(rows, ids.hashed(tweets[rows])))
    return tweets[_COLUMNS]
