"""Decide which column of a table holds what."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from statistics import median_high

import polars as pl

from topictide.core.errors import TopictideError
from topictide.readers import printed
from topictide.readers.collectors import COLLECTORS, Fields
from topictide.readers.options import ReadOptions
from topictide.readers.raw import kept_column, post_schema
from topictide.readers.times import looks_like_time

# Best first. Letter case, accents, spaces and punctuation do not count, so tweet_id is also "Tweet ID".
_NAMES = {
    "id": "id_str tweet_id_str tweet_id status_id post_id id message_id comment_id doc_id document_id uri "
    "ツイートid 投稿id tweet_url tweet_link status_url permalink",
    "time": "created_at tweet_created_at tweet_created tweet_time tweet_timestamp created_utc created_time "
    "posted_at published_at datetime timestamp_ms timestamp tweet_date post_date created_date date_created "
    "publish_date published_date publication_date pub_date date_published creation_date utc date time created posted "
    "published date_utc time_utc 投稿日時 ツイート日時 作成日時 日時 日付 fecha_hora fecha datum year",
    "clock": "time hora 時刻 時間 uhrzeit",
    "author": "user_id_str user_id author_id from_user_id_str from_user_id account_id author_did",
    "author_name": "screen_name user_screen_name author_screen_name author_username user_username "
    "author_handle handle username from_user author user author_name account speaker poster "
    "ユーザー名 ユーザー 投稿者 usuario autor name",
    "text": "full_text text tweet_text raw_content tweet tweet_content post_text content body message post "
    "comment headline headlines headline_text tweets 本文 テキスト ツイート本文 ツイート 投稿内容 texto "
    "contenido mensaje texte speech title",
    "lang": "lang language tweet_lang tweet_language 言語 idioma",
    "retweet_of": "retweet_of retweeted_status_id_str retweeted_status_id retweet_status_id "
    "referenced_tweets_retweeted_id retweeted_tweet_id retweet_tweet_id retweeted_id retweet_id",
    "retweeted_author": "retweeted_author retweeted_status_user_id_str retweeted_status_user_id "
    "retweeted_user_id retweet_user_id user_rt_id retweeted_status_user_screen_name retweet_screen_name "
    "retweeted_username retweeted_screen_name",
    "reply_to": "in_reply_to_status_id_str in_reply_to_status_id in_reply_to_status_status_id "
    "reply_to_status_id referenced_tweets_replied_to_id in_reply_to_tweet_id in_reply_to_id reply_to_id "
    "reply_to reply_to_sid",
}
_AFTER_YEAR = {"month": "1", "day": "1", "hour": "0", "minute": "0", "second": "0"}
"""The columns that complete a `year`, each with its value where it is missing."""
# Where these have a value, it is the whole of what the text column cuts short.
_FULLER_TEXTS = (
    "retweeted_status_extended_tweet_full_text retweeted_status_full_text retweeted_status_text retweet_text "
    "extended_tweet_full_text"
)
_CLOCK = r"(?i)^\s*\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]\.?m\.?)?\s*(z|utc|[+-]\d\d:?\d\d)?\s*$"
_NO_NAME = re.compile(r"^\d{10,}$|https?://|@\w+ .* ")
"""An id, seconds since 1970 or a post, and so no column's name."""


class MissingColumnError(TopictideError):
    """The message completes a sentence that starts with the file's name."""


@dataclass(frozen=True)
class Layout:
    """Where a table keeps each field."""

    collector: str | None
    roles: tuple[tuple[str, str], ...]
    fuller_texts: tuple[str, ...]
    objects: tuple[tuple[str, str], ...]
    """Each kind of `printed.TWEETS` that is there, with its column."""
    kept: tuple[tuple[str, str], ...]
    fault: str | None = field(compare=False)
    """What is wrong if the ids do not make up for a missing time column."""

    @property
    def columns(self) -> list[str]:
        named = (name for _, name in (*self.roles, *self.objects, *self.kept))
        return list(dict.fromkeys([*named, *self.fuller_texts]))

    def describe(self) -> dict[str, str]:
        roles = dict(self.roles)
        roles.setdefault("time", f"from the tweet id in {roles.get('id')}")
        roles["time"] = " and ".join(
            roles.pop(part) for part in ("time", *_AFTER_YEAR, "clock") if part in roles
        )
        if "author_name" in roles and "author" not in roles:
            roles["author"] = roles.pop("author_name")
        return {"format": self.collector or "table"} | {role: roles[role] for role in _NAMES if role in roles}

    def posts(self, table: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
        """Pick the fields from a table of strings, dropping empty rows and repeats of the header."""
        roles = dict(self.roles)
        column = {name: pl.nth(index) for index, name in enumerate(self.columns)}
        fields = {role: pl.lit(None, pl.String) for role in _NAMES}
        fields |= {role: column[name] for role, name in roles.items()}
        fuller = [pl.when(~column[name].is_in(["", "NA"])).then(column[name]) for name in self.fuller_texts]
        fields["text"] = printed.decoded(pl.coalesce(*fuller, fields["text"]))
        found = [printed.tweet_fields(kind, table[name]) for kind, name in self.objects]
        for more in (printed.user_fields(fields["author_name"]), *found):
            fields |= {role: pl.coalesce(value, fields[role]) for role, value in more.items()}
        if _key(roles.get("time", "")) == "year":
            fields["time"] = _from_year(fields)
        if "clock" in roles:
            fields["time"] = _with_clock(fields["time"], fields["clock"])
        fields |= {kept_column(name): column[source] for name, source in self.kept}
        fields |= {
            "row": pl.lit(rows, pl.Int64),
            "from_platform": pl.lit(False),
            "escaped": pl.lit(True),
            "timed_by_id": pl.lit("time" not in roles),
        }
        if self.collector:
            fields |= COLLECTORS[self.collector].adjust(fields)
        header = pl.all_horizontal(
            column[name].str.strip_chars(' "\ufeff').eq_missing(name.strip()) for name in roles.values()
        )
        table = table[self.columns]
        posts = table.select(**{name: fields[name] for name in post_schema([name for name, _ in self.kept])})
        return posts.filter(~table.select(header).to_series())


def _from_year(fields: Fields) -> pl.Expr:
    def part(name: str) -> pl.Expr:
        cell = fields.get(name, pl.lit(None, pl.String)).str.strip_chars().str.strip_suffix(".0")
        return cell.replace(["", "NA"], None).fill_null(_AFTER_YEAR[name]).str.zfill(2)

    month, day, *clock = map(part, _AFTER_YEAR)
    time = pl.concat_str(fields["time"].str.extract(r"^\s*(\d{4})(\.0)?\s*$"), month, day, separator="-")
    if "hour" in fields:
        time = pl.concat_str(time, pl.concat_str(clock, separator=":"), separator=" ")
    return pl.coalesce(time, fields["time"])


def _with_clock(time: pl.Expr, clock: pl.Expr) -> pl.Expr:
    day = time.str.strip_chars().str.replace(r"[ T]00:00:00(\.0+)?$", "")
    clock = clock.str.replace(r"^1899-12-3\d[ T]", "")  # Excel's day zero
    return (
        pl.when(clock.str.contains(_CLOCK) & ~day.str.contains(":"))
        .then(day + " " + clock)
        .when(~day.str.contains(":") & clock.str.contains(r"\d{4}.*:|^\d{10}"))
        .then(clock)
        .otherwise(time)
    )


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", name).casefold())


def names_text(header: Iterable[str]) -> bool:
    return not set(map(_key, header)).isdisjoint(map(_key, _NAMES["text"].split()))


def choose(
    header: Sequence[str], options: ReadOptions, sample: Sequence[str | None] = (), *, sparse: bool = False
) -> Layout:
    """Give each role its column.

    `sample` is a row, from which a message can suggest a column. A `sparse` header is one JSON record's,
    which leaves out what a table would hold as an empty cell.
    """
    by_key = {_key(name): name for name in reversed(header)}

    def present(names: str) -> list[str]:
        return [by_key[key] for key in map(_key, names.split()) if key in by_key]

    def named(name: str, flag: str) -> str:
        if name not in header and _key(name) and _key(name) in by_key:
            return by_key[_key(name)]
        if name in header or (sparse and flag not in ("time", "text")):
            return name
        raise MissingColumnError(f"has no column {name!r}. {_listed(header)}\nName one with --{flag}.")

    given = {role: named(name, role) for role, name in options.named.items()}
    roles = {
        role: found[0]
        for role, names in _NAMES.items()
        if (found := [name for name in present(names) if name not in given.values()])
    }
    if "author" in given and given["author"] not in present(_NAMES["author"]):
        roles.pop("author", None)
        given["author_name"] = given.pop("author")
    marked = (name for name, one in COLLECTORS.items() if all(_key(mark) in by_key for mark in one.signature))
    collector = next(marked, None)
    if collector and not given.keys().isdisjoint(COLLECTORS[collector].roles):
        collector = None
    for role, name in COLLECTORS[collector].roles.items() if collector else ():
        roles.pop(role, None)
        roles |= {role: by_key[_key(name)]} if name else {}
    roles |= given
    if _key(roles.get("time", "")) == "year":
        roles |= {part: by_key[part] for part in takewhile(by_key.__contains__, _AFTER_YEAR)}
    if roles.get("clock") == roles.get("time") or "time" not in roles:
        roles.pop("clock", None)
    if "text" not in roles:
        raise MissingColumnError(_missing("text", header, sample))
    fault = None if "time" in roles else _missing("time", header, sample)
    if fault and "id" not in roles:
        raise MissingColumnError(fault)
    fuller_texts = () if "text" in given else tuple(present(_FULLER_TEXTS))
    objects = (
        () if "text" in given else tuple((kind, name) for kind in printed.TWEETS for name in present(kind))
    )
    kept = tuple((name, named(name, "keep")) for name in dict.fromkeys(options.keep))
    return Layout(collector, tuple(roles.items()), fuller_texts, objects, kept, fault)


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> tuple[int, Layout]:
    """Find the header among a table's first rows, below any title."""
    for index, row in enumerate(rows):
        try:
            return index, choose(row, options, rows[index + 1] if index + 1 < len(rows) else ())
        except MissingColumnError:
            continue
    # No row will do, so the message is about the likeliest: the first that is as full as most.
    # pandas and R give no name to a first column of row numbers.
    filled = [sum(bool(cell.strip()) for cell in row[1:]) + any(map(str.strip, row)) for row in rows]
    if not any(filled):
        raise MissingColumnError("has no header.\nAdd a first line such as id,time,author,text.")
    usual = median_high(count for count in filled if count)
    index = next(index for index, count in enumerate(filled) if count >= usual)
    return index, choose(rows[index], options, rows[index + 1] if index + 1 < len(rows) else ())


def _listed(header: Sequence[str]) -> str:
    names = ["".join(filter(str.isprintable, name.strip()[:40])) for name in header if name.strip()]
    more = f" and {len(names) - 40} more" if len(names) > 40 else ""
    return f"Its columns are: {', '.join(names[:40]) or 'none'}{more}."


def _missing(role: str, header: Sequence[str], sample: Sequence[str | None]) -> str:
    if any(looks_like_time(name) or _NO_NAME.search(name) for name in header):
        return f"has no header. {_listed(header)}\nAdd a first line that names them, such as id,time,author,text."
    values = {name.strip(): value for name, value in zip(header, sample, strict=False) if value}
    times = [name for name, value in values.items() if looks_like_time(value)]
    prose = [name for name, value in values.items() if " " in value.strip() or not value.isascii()]
    texts = sorted((name for name in prose if name not in times), key=lambda name: -len(values[name]))
    likely = [name for name in (times if role == "time" else texts) if name.isprintable() and len(header) > 1]
    example = "COLUMN" if not likely else f'"{likely[0]}"' if " " in likely[0] else likely[0]
    return f"has no {role} column. {_listed(header)}\nName one with --{role} {example}."
