"""Programs whose tables need more than their column names. To add one, list it in `COLLECTORS`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import polars as pl

from topictide.readers.texts import without_surrogates

Fields = dict[str, pl.Expr]


@dataclass(frozen=True)
class Collector:
    signature: tuple[str, ...]
    """Columns that together mark its tables."""
    adjust: Callable[[Fields], Fields] = lambda _: {}
    roles: Mapping[str, str | None] = field(default_factory=dict)
    """Columns that differ from the usual choice, or that only `adjust` reads."""


def _twarc(fields: Fields) -> Fields:
    first = {"first_id": fields["first_id"].str.extract(r"(\d+)")} if "first_id" in fields else {}
    return {"text": fields["text"].str.replace_all("\\n", "\n", literal=True), **first}


def _twint(fields: Fields) -> Fields:
    # twint writes the collector's local time. Its zone may be a name in any language, and then the id is surer.
    known = fields["zone"].str.contains(r"^([+-]\d{4}|UTC)$")
    return {"time": pl.when(known).then(fields["time"]), "timed_by_id": pl.lit(True)}


def _rtweet(fields: Fields) -> Fields:
    # rtweet shields ids from Excel with an x.
    roles = (
        "id",
        "author",
        "retweet_of",
        "reply_to",
        "quote_of",
        "retweeted_author",
        "replied_author",
        "quoted_author",
    )
    escaped = pl.when(fields["text"].str.contains("<U+", literal=True)).then(fields["text"])
    text = pl.coalesce(escaped.map_elements(_without_r_escapes, pl.String), fields["text"])
    return {role: fields[role].str.replace(r"^x(\d+)$", "$1") for role in roles} | {"text": text}


def _without_r_escapes(text: str) -> str:
    """Restore what R could not spell: characters as <U+3042>, and emoji as bytes, <f0><U+009F>…"""

    def from_bytes(match: re.Match[str]) -> str:
        try:
            return bytes.fromhex("".join(re.findall("(..)>", match[0]))).decode("utf-8", "surrogatepass")
        except UnicodeDecodeError:
            return "\ufffd"

    text = re.sub(r"<[c-f][0-9a-f]>(?:<U\+00[89AB][0-9A-F]>)+", from_bytes, text)
    text = re.sub(r"<U\+((?:000[0-9A-F])?[0-9A-F]{4})>", lambda match: chr(int(match[1], 16)), text)
    return without_surrogates(text)


COLLECTORS = {
    "twarc-csv": Collector(
        ("id", "conversation_id", "author_id", "author.username"),
        _twarc,
        {"first_id": "edit_history_tweet_ids"},
    ),
    "twint": Collector(
        ("id", "conversation_id", "date", "time", "timezone", "username", "tweet"),
        _twint,
        {"time": "date", "clock": "time", "zone": "timezone", "reply_to": None},  # its reply_to lists users
    ),
    "Meta Content Library": Collector(("creation_time", "post_owner.id")),
    "rtweet": Collector(("status_id", "user_id", "screen_name", "is_retweet"), _rtweet),
}
