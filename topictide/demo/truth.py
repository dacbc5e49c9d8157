"""A generated corpus with its truth, and the file that it is written to."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import polars as pl

from graphstore.schema.tables import TIME

SLOT = timedelta(minutes=30)
LINKS = pl.Schema({"source": pl.String(), "target": pl.String(), "kind": pl.String(), "time": TIME})
EVENTS = pl.Schema({"time": TIME, "text": pl.String()})
_FIRST_ID_TIME = 1_288_834_974_657


@dataclass(frozen=True, kw_only=True)
class Story:
    """Invented tweets, and what was planted in them."""

    tweets: pl.DataFrame
    """`id`, `time`, `author`, `text`, `retweet_of`, `reply_to`, and the `story` that each belongs to."""
    links: pl.DataFrame
    """Where a story leads to another: `source`, `target`, `kind` (split, merge or rival) and `time`."""
    events: pl.DataFrame
    """Markers for a time axis: `time` and `text`."""
    lang: str
    company: str
    """The word to look up."""
    terms: tuple[str, ...] = ()
    """Words that the tokeniser must keep whole."""
    slot: str = f"{SLOT.seconds // 60}m"

    def write(self, path: str | Path) -> Path:
        """Write the tweets as Twitter v1.1 JSON Lines, without the truth."""
        statuses(self.tweets, self.lang).write_ndjson(path)
        return Path(path)


def tweet_id() -> pl.Expr:
    """Number tweets as Twitter does, with the `time` in the high bits and the row in the low ones."""
    row = pl.int_range(pl.len()) % 2**22
    return ((pl.col("time").dt.epoch("ms") - _FIRST_ID_TIME) * 2**22 + row).cast(pl.String)


def statuses(tweets: pl.DataFrame, lang: str) -> pl.DataFrame:
    """Shape tweets as v1.1 statuses. Every retweeted tweet must be among them."""
    plain = tweets.select(
        "retweet_of",
        created_at=pl.col("time").dt.strftime("%a %b %d %H:%M:%S +0000 %Y"),
        id_str="id",
        text="text",
        lang=pl.lit(lang),
        user=pl.struct(id_str="author", screen_name="author"),
        in_reply_to_status_id_str="reply_to",
    )
    originals = plain.select(retweet_of="id_str", retweeted_status=pl.struct(pl.exclude("retweet_of")))
    return plain.join(originals, on="retweet_of", how="left", maintain_order="left").drop("retweet_of")
