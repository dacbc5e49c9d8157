"""Turn the strings of one piece into tweets, and reject what cannot be one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import polars as pl

from graphstore.frames import with_null_columns, without_null_columns
from graphstore.schema.corpus import TWEET
from topictide.readers import ids
from topictide.readers.options import MAX_KEY_CHARACTERS, MAX_TEXT_CHARACTERS, ReadOptions
from topictide.readers.raw import COUNTS, KEPT, PEOPLE, RECORD, Raw
from topictide.readers.survey import Settled, Survey
from topictide.readers.texts import clean_texts, languages, titled
from topictide.readers.times import NUMERIC_DATE, parse_times
from topictide.words import language_code

_REJECTED = {"line": pl.Int64, "reason": pl.String, "record": pl.String}
_NOTICES = {"kind": pl.String, "id": pl.String}
_QUOTED_CHARACTERS = 100_000  # of a rejected record
_REFERENCES = ("retweet_of", "reply_to", "quote_of")
_MEDIA = r"^https?://(twitter|x)\.com/\w+/status/\d+/(photo|video)/\d$"

_ROUNDED = (
    "Ids were rounded, as a spreadsheet does to long numbers, so posts are told apart by time, author and "
    "text instead."
)
_ROUNDED_TIMES = "Times come from rounded ids, and may be some minutes out."
_FROM_IDS = "Times come from the tweets' ids."

Kind = Literal["empty", "integer", "number", "text"]
KINDS: tuple[Kind, ...] = ("empty", "integer", "number", "text")
"""What a kept column holds. Each kind takes in those before it."""


@dataclass(frozen=True)
class Batch:
    """One piece of a file. Each of its records is a tweet, is rejected or is ignored."""

    tweets: pl.DataFrame
    rows: pl.Series
    """Each tweet's record within the piece, from 0."""
    rejected: pl.DataFrame
    """line, reason, record."""
    ignored: int
    notices: pl.DataFrame
    """kind ("tweet" or "author") and id of the ignored records that ask for an erasure."""
    columns: Mapping[str, str]
    """The column chosen for each role, and the format's name under "format"."""
    kept: Mapping[str, Kind]
    notes: tuple[str, ...]
    survey: Survey | None = None
    """Of this piece, where it was read on trust."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"tweets": without_null_columns(self.tweets, TWEET.order)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, tweets=with_null_columns(state["tweets"], RECORD))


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
    from_ids = posts["stated_time"].is_null()
    notes = {
        _ROUNDED: posts["rounded"].any(),
        _ROUNDED_TIMES: (posts["rounded"] & from_ids).any(),
        _FROM_IDS: from_ids.any() and "from the tweet id" not in raw.columns.get("time", ""),
    }
    kept = {
        name.removeprefix(KEPT): posts[name].str.replace_all("\0", " ").str.strip_chars().replace("", None)
        for name in sorted(posts.columns)
        if name.startswith(KEPT)
    }
    return Batch(
        tweets=_tweets(posts, kept, options, settled),
        rows=posts["row"],
        rejected=pl.DataFrame(sorted(rejected), _REJECTED, orient="row"),
        ignored=len(raw.notices),
        notices=pl.DataFrame(erasures, _NOTICES, orient="row"),
        columns=raw.columns,
        kept={name: _kind(cells) for name, cells in kept.items()},
        notes=(*raw.notes, *settled.notes, *(note for note, applies in notes.items() if applies)),
        survey=Survey.of(raw.posts) if settled.on_trust else None,
    )


def _cleaned(posts: pl.DataFrame, options: ReadOptions, settled: Settled) -> pl.DataFrame:
    """Read the fields that decide whether a record is a tweet."""
    tweet_ids = ids.tweet_ids(posts["id"])
    stated = ids.mend(posts["time"], "^[!-~][ -~]{7,}[!-~]$")
    times = parse_times(stated, options.tz, settled.date_order)
    if stated.has_nulls():
        # Twitter states whole seconds, so this gives a tweet the same time in every file.
        from_id = pl.select(ids.time_of(pl.lit(tweet_ids)).dt.truncate("1s")).to_series()
        times = from_id.zip_with(posts["timed_by_id"] & stated.is_null(), times)
    # Final zeros are only suspect in a table, since a platform's record holds its id as a string.
    rounded = ids.is_rounded(pl.col("id"), None)
    if settled.zeros:
        rounded |= ids.is_rounded(pl.col("id"), settled.zeros) & ~pl.col("from_platform")
    texts = clean_texts(posts["text"], posts["escaped"])
    if posts["title"].count() or texts.is_in(["[deleted]", "[removed]"]).any():
        texts = titled(clean_texts(posts["title"], posts["escaped"]), texts)
    return posts.with_columns(
        id=tweet_ids,
        source_id=pl.coalesce("id", "source_id"),
        stated_time=stated,
        time=times,
        text=texts,
        # A platform's post may be a picture alone, and a repost may be a link alone.
        may_be_empty=(pl.col("from_platform") & pl.coalesce("text", "retweet_of").is_not_null()),
    ).with_columns(rounded=rounded)


def _reasons(posts: pl.DataFrame) -> pl.Series:
    """Say why each post is rejected, in words that many posts share so that they can be counted."""
    keys = [name for name in ("source_id", *PEOPLE, *PEOPLE.values(), *_REFERENCES) if posts[name].count()]
    is_long = pl.any_horizontal(False, *(pl.col(name).str.len_bytes() > MAX_KEY_CHARACTERS for name in keys))
    sound = pl.col("time").is_not_null() & pl.col("text").str.len_bytes().is_between(1, MAX_TEXT_CHARACTERS)
    if posts.select(sound.all() & ~is_long.any()).item():
        return pl.Series(dtype=pl.String)
    timeless = pl.col("time").is_null()
    return posts.select(
        pl.when(pl.col("text").str.len_chars() > MAX_TEXT_CHARACTERS)
        .then(pl.lit(f"the text is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters"))
        .when(is_long)
        .then(pl.lit(f"an id or a name is longer than the limit of {MAX_KEY_CHARACTERS:,} bytes"))
        .when((pl.col("text") == "") & ~pl.col("may_be_empty"))
        .then(pl.lit("there is no text"))
        .when(timeless & pl.col("stated_time").is_null())
        .then(pl.lit("there is no time"))
        .when(timeless & _other_order_reads(pl.col("stated_time")))
        .then(pl.lit("the date cannot be read; check --date-order"))
        .when(timeless)
        .then(pl.lit("the time is incomplete or cannot be read"))
    ).to_series()


def _other_order_reads(stated: pl.Expr) -> pl.Expr:
    def reads(values: pl.Series) -> pl.Series:
        return parse_times(values, "UTC", "dmy").is_null() != parse_times(values, "UTC", "mdy").is_null()

    unread = pl.when(pl.col("time").is_null() & stated.str.contains(NUMERIC_DATE)).then(stated)
    return unread.map_batches(reads, pl.Boolean)


def _tweets(
    posts: pl.DataFrame, kept: dict[str, pl.Series], options: ReadOptions, settled: Settled
) -> pl.DataFrame:
    platform = posts["from_platform"]
    if not platform.all():
        platform |= ids.are_platform_ids(posts["id"], posts["time"])
    platform &= ~posts["rounded"] & posts["id"].is_not_null()
    own = {name: posts[name] for name in ("id", "time", "text", "local_id")}
    for person, name in PEOPLE.items():
        own[name] = ids.handles(posts[name])
        own[person] = ids.people(
            posts[person], own[name], platform | posts["platform_authors"], settled.zeros
        )
    own |= {name: ids.links(posts[name], posts["id"], settled.zeros) for name in _REFERENCES}
    own |= {name: _counts(posts[name]) for name in COUNTS}
    own["mention_names"] = posts["mention_names"].fill_null(posts["mentions"])
    own["mentions"] = ids.mentioned(posts["mentions"], own["mention_names"])
    own["links"] = posts["links"].list.filter(~pl.element().str.contains(_MEDIA))
    own["edited"] = parse_times(posts["edited"], options.tz, None)
    own["source_lang"] = (
        pl.repeat(language_code(options.lang), posts.height, dtype=pl.String, eager=True)
        if options.lang
        else languages(posts["lang"])
    )
    if kept:
        own["kept"] = pl.DataFrame(kept).to_struct().struct.json_encode()
    if not platform.all():
        own["source_id"] = ids.mend(posts["source_id"].set(platform, None), ids.DIGITS)
    tweets = with_null_columns(pl.DataFrame(own), RECORD)
    if posts["first_id"].count():
        # Twitter gives each version of a tweet an id of its own. The first one names the tweet.
        is_edit = pl.lit(posts["first_id"]) != pl.col("id")
        tweets = tweets.with_columns(
            id=pl.coalesce(pl.when(is_edit).then(posts["first_id"]), "id"),
            source_id=pl.when(is_edit).then("id").otherwise("source_id"),
            edited=pl.when(is_edit).then("time").otherwise("edited"),
        )
    if posts["local_id"].count():
        numbers = dict(tweets.drop_nulls(["local_id", "id"]).select("local_id", "id").rows())
        tweets = tweets.with_columns(pl.col("reply_to").replace(numbers))
    if platform.all():
        return tweets
    rows = (~platform).arg_true()
    return tweets.with_columns(tweets["id"].clone().scatter(rows, ids.made(tweets[rows])))


def _counts(cells: pl.Series) -> pl.Series:
    """Read counts, also as sites show them: 1,204 or 1.2K."""
    counts = cells.cast(pl.Int64, strict=False)
    if counts.count() == cells.count():
        return counts
    cell = (
        pl.lit(cells)
        .str.normalize("NFKC")
        .str.strip_chars()
        .str.to_lowercase()
        .str.replace_all(r"[,. ](\d{3})\b", "$1")
    )
    number = cell.str.extract(r"^(-?[\d.]+(e\+?\d+)?) ?[km万]?$").cast(pl.Float64, strict=False)
    unit = cell.str.tail(1).replace_strict({"k": 1e3, "万": 1e4, "m": 1e6}, default=1.0)
    return pl.select((number * unit).round().cast(pl.Int64, strict=False)).to_series()


def _kind(cells: pl.Series) -> Kind:
    """Codes such as 007 and ids of over 15 digits are text, since a number would change them."""
    values = cells.drop_nulls()
    if len(values) and not values.head(1).str.contains(r"^[-\d.]").item() and values[0] not in ids.MISSING:
        return "text"
    values = values.filter(~values.is_in(ids.MISSING))
    if values.str.contains(r"^-?(0|[1-9][0-9]{0,14})$").all():
        return "integer" if len(values) else "empty"
    is_number = values.str.contains(
        r"^-?((0|[1-9][0-9]{0,14})(\.[0-9]+)?|\.[0-9]+)([eE](-[0-9]+|\+?0?[0-9]))?$"
    )
    return "number" if is_number.all() else "text"
