"""Turn the strings of one piece into tweets, and reject what cannot be one."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from graphstore.schema.corpus import TWEET
from topictide.readers import ids
from topictide.readers.options import MAX_TEXT_CHARACTERS, ReadOptions
from topictide.readers.raw import Raw, kept_column
from topictide.readers.survey import Settled
from topictide.readers.texts import clean_texts, language, languages
from topictide.readers.times import NUMERIC_DATE, parse_times

_COLUMNS = list(TWEET.columns)[: list(TWEET.columns).index("lang")]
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
    posts = _cleaned(raw.posts, options, settled)
    reasons = _reasons(posts)
    failures = raw.rejected
    if reasons.count():
        failures = [
            *failures,
            *zip(posts["row"].filter(reasons.is_not_null()), reasons.drop_nulls(), strict=True),
        ]
        posts = posts.filter(reasons.is_null())
    places = raw.locate([row for row, _ in failures]) if failures else []
    rejected = [
        (line, reason, record[:_QUOTED_CHARACTERS])
        for (_, reason), (line, record) in zip(failures, places, strict=True)
    ]
    erasures = [(kind, notice.id) for notice in raw.notices if notice.id for kind in notice.kinds]
    notes = {
        _ROUNDED: posts["rounded"].any(),
        _ROUNDED_TIMES: (posts["rounded"] & posts["stated_time"].is_null()).any(),
    }
    return Batch(
        tweets=_tweets(posts, options, settled),
        rejected=pl.DataFrame(sorted(rejected), _REJECTED, orient="row"),
        ignored=len(raw.notices),
        notices=pl.DataFrame(erasures, _NOTICES, orient="row"),
        replaced=raw.replaced,
        columns=raw.columns,
        notes=(*raw.notes, *settled.notes, *(note for note, applies in notes.items() if applies)),
    )


def _cleaned(posts: pl.DataFrame, options: ReadOptions, settled: Settled) -> pl.DataFrame:
    """Read the fields that decide whether a record is a tweet."""
    tweet_ids = ids.tweet_ids(posts["id"])
    stated = ids.mend(posts["time"], "^[!-~][ -~]{4,}[!-~]$", lambda value: value)
    times = parse_times(stated, options.tz, settled.date_order)
    if stated.has_nulls():
        # Twitter states whole seconds, so this gives a tweet the same time in every file.
        from_id = pl.select(ids.time_of(pl.lit(tweet_ids)).dt.truncate("1s")).to_series()
        times = from_id.zip_with(posts["timed_by_id"] & stated.is_null(), times)
    # Final zeros are only suspect in a table, since a platform's record holds its id as a string.
    rounded = ids.is_rounded(pl.col("id"), None)
    if settled.zeros:
        rounded |= ids.is_rounded(pl.col("id"), settled.zeros) & ~pl.col("from_platform")
    return posts.with_columns(
        id=tweet_ids,
        source_id="id",
        stated_time=stated,
        time=times,
        text=clean_texts(posts["text"], posts["escaped"]),
    ).with_columns(rounded=rounded)


def _reasons(posts: pl.DataFrame) -> pl.Series:
    """Say why each post is rejected, in words that many posts share so that they can be counted."""
    sizes = posts["text"].str.len_bytes()
    if not posts["time"].has_nulls() and sizes.is_between(1, MAX_TEXT_CHARACTERS).all():
        return pl.Series(dtype=pl.String)
    timeless = pl.col("time").is_null()
    return posts.select(
        pl.when(pl.col("text").str.len_chars() > MAX_TEXT_CHARACTERS)
        .then(pl.lit(f"the text is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters"))
        # A platform's post may be a picture alone; a table's row without text is a gap.
        .when((pl.col("text") == "") & ~pl.col("from_platform"))
        .then(pl.lit("there is no text"))
        .when(timeless & pl.col("stated_time").is_null())
        .then(pl.lit("there is no time"))
        .when(timeless & pl.col("stated_time").str.contains(NUMERIC_DATE))
        .then(pl.lit("the date cannot be read; check --date-order"))
        .when(timeless)
        .then(pl.lit("the time is incomplete or cannot be read"))
    ).to_series()


def _tweets(posts: pl.DataFrame, options: ReadOptions, settled: Settled) -> pl.DataFrame:
    platform = posts["from_platform"]
    if not platform.all():
        platform |= ids.are_platform_ids(posts["id"], posts["time"])
    platform &= ~posts["rounded"] & posts["id"].is_not_null()
    handles = ids.handles(posts["author_name"])
    kept = [
        pl.col(kept_column(name)).str.replace_all("\0", " ").str.strip_chars().replace("", None).alias(name)
        for name in sorted(set(options.keep))
    ]
    tweets = posts.with_columns(
        source_id=pl.lit(None, pl.String)
        if platform.all()
        else pl.when(~platform).then(ids.tidy(pl.col("source_id"))),
        author=ids.references(posts["author"], settled.zeros).fill_null(handles),
        author_name=handles,
        source_lang=pl.lit(language(options.lang), pl.String) if options.lang else languages(posts["lang"]),
        retweet_of=ids.links(posts["retweet_of"], settled.zeros),
        reply_to=ids.links(posts["reply_to"], settled.zeros),
        kept=pl.struct(kept).struct.json_encode() if kept else pl.lit(None, pl.String),
        retweeted_author=ids.handles(ids.references(posts["retweeted_author"], settled.zeros)),
    )
    absent = [name for name in _COLUMNS if name not in tweets.columns]
    tweets = tweets.with_columns(pl.lit(None, TWEET.columns[name]).alias(name) for name in absent)[_COLUMNS]
    if platform.all():
        return tweets
    rows = (~platform).arg_true()
    return tweets.with_columns(tweets["id"].clone().scatter(rows, ids.hashed(tweets[rows])))
