"""What a personal Twitter archive says about its tweets in other files."""

import re
from dataclasses import dataclass
from datetime import UTC
from typing import ClassVar, Self

import polars as pl

from topictide.readers.paths import decode, dig, pick
from topictide.readers.times import parse_time

_SLACK = (0, -1, 1, -2, 2)  # seconds between a long post and the tweet that shows it
_OPENING = 20


@dataclass(frozen=True)
class Archive:
    FILES: ClassVar = ("account.js", "note-tweet.js")

    author: str | None
    handle: str | None
    long_texts: dict[int, str]
    """By the second at which each was posted, since they carry no tweet's id."""

    @classmethod
    def read(cls, account: str, notes: str) -> Self:
        """Take the scripts in `FILES`, either of which may be empty."""
        fields = dict(re.findall(r'"(\w+)"\s*:\s*"([^"]*)"', account))
        long_texts = {
            int(time.timestamp()): text
            for note in dig(decode(notes.partition("=")[2].encode()), "*.noteTweet") or ()
            if (time := parse_time(pick(note, "createdAt") or "", UTC, None))
            and (text := pick(note, "core.text"))
        }
        return cls(fields.get("accountId"), fields.get("username"), long_texts)

    def complete(self, tweets: pl.DataFrame) -> pl.DataFrame:
        """Give the tweets their author, their whole text, and the author whom a retweet names in its text."""
        texts = tweets["text"]
        if self.long_texts:
            seconds = tweets["time"].dt.epoch("s")
            texts = pl.Series(
                [self._whole(*row) for row in zip(texts, seconds, strict=True)], dtype=pl.String
            )
        anonymous = pl.col("author").is_null()
        relayed = pl.col("text").str.extract(r"^RT @(\w+):")
        is_first = pl.col("mention_names").list.first().str.to_lowercase() == relayed.str.to_lowercase()
        return tweets.with_columns(
            text=texts,
            author=pl.col("author").fill_null(pl.lit(self.author, pl.String)),
            author_name=pl.when(anonymous).then(pl.lit(self.handle, pl.String)).otherwise("author_name"),
            retweeted_name=pl.coalesce("retweeted_name", relayed),
            retweeted_author=pl.coalesce(
                "retweeted_author", pl.when(is_first).then(pl.col("mentions").list.first()), relayed
            ),
        )

    def _whole(self, text: str, second: int) -> str:
        for whole in filter(None, (self.long_texts.get(second + slack) for slack in _SLACK)):
            # A reply's leading mentions are in the tweet alone.
            before, found, _ = text.partition(whole[:_OPENING])
            if found and "…" in text:
                return before + whole.strip()
        return text
