"""An archive of any size for tests of scale: Japanese-looking tweets with the statistics of real ones."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from topictide.core.errors import TopictideError
from topictide.demo.planting import START
from topictide.demo.truth import SLOT, statuses, tweet_id

VOCABULARY = 400_000
TOPICS = 80
TOPIC_WORDS = 400
RETWEETS = 0.35
TWEETS_PER_AUTHOR = 8
BATCH = 50_000
_KANJI = "山川田海空風雨雪花森石金水火光音道橋町村港駅店車船電紙鉄米茶魚鳥馬星島谷池畑庭窓"
_KANA = "カキクケコサシスセソタチテトナニヌネノハヒフホマミムメモラリルレロガギグゴザズダドバビブボパピプポ"
_JOINTS = [
    "の",
    "が",
    "を",
    "に",
    "と",
    "は",
    "で",
    "も",
    "、",
    "から",
    "について",
    "を見た。",
    "がある。",
    "です。",
]


def _heavy_tailed(rng: np.random.Generator, size: int, count: int, head: float = 3) -> np.ndarray:
    """Draw ranks below `size` by Zipf's law, with a probability of about 1 / (rank + head)."""
    return (head * (1 + size / head) ** rng.random(count) - head).astype(np.int64).clip(0, size - 1)


def _spell(rng: np.random.Generator) -> pl.Series:
    """Make up nouns: a few of two kanji, which come first as the commonest, and many in katakana."""
    compounds = [first + second for first in _KANJI for second in _KANJI if first != second]
    letters = pl.Series(list(_KANA))
    columns = [letters.gather(rng.integers(len(letters), size=VOCABULARY)) for _ in range(5)]
    loans = pl.select(pl.concat_str(columns).str.head(pl.Series(rng.integers(4, 6, VOCABULARY)))).to_series()
    return pl.concat([pl.Series(rng.permutation(compounds)), loans]).head(VOCABULARY)


@dataclass(frozen=True)
class _Archive:
    rng: np.random.Generator
    words: pl.Series
    authors: int
    topic_words: np.ndarray
    """Topics × ranks. A topic drifts as its words are replaced."""
    popularity: np.ndarray

    def advance(self) -> None:
        """Move on by a slot: words change, topics rise and fall, and a few give way to new ones."""
        changed = self.rng.random(self.topic_words.shape) < 0.03
        changed[self.rng.random(TOPICS) < 0.04] = True
        self.topic_words[changed] = self.rng.integers(300, VOCABULARY // 4, changed.sum())
        self.popularity[:] = 0.9 * self.popularity + self.rng.normal(0, 0.4, TOPICS)

    def batch(self, count: int, start: datetime, span: timedelta) -> pl.DataFrame:
        rng, rows = self.rng, np.arange(count)
        weights = np.exp(self.popularity)
        topic = rng.choice(TOPICS, count, p=weights / weights.sum())
        retweet = (rng.random(count) < RETWEETS) & (rows > 0)
        originals = np.flatnonzero(~retweet)
        # A retweet copies the first tweet of an earlier block, so a few tweets get most of the copies.
        block = 2 ** rng.integers(0, 11, count)
        source = np.where(retweet, originals[(np.cumsum(~retweet) - 1) // block * block], rows)
        topic = topic[source]
        # Most authors keep to the topic that their number gives them.
        author = _heavy_tailed(rng, self.authors, count, head=1 + self.authors / 300)
        author = np.where(rng.random(count) < 0.7, author // TOPICS * TOPICS + topic, author)
        offset = np.sort(rng.integers(0, max(1, span // timedelta(milliseconds=1)), count))
        tweets = pl.DataFrame(
            {"offset": offset, "author": author, "text": self._texts(topic), "retweet": retweet}
        ).with_columns(
            time=pl.lit(start) + pl.duration(milliseconds="offset"),
            author=pl.format("demo_user_{}", "author"),
        )
        copied = pl.format("RT @{}: {}", pl.col("author").gather(source), pl.col("text").gather(source))
        return tweets.with_columns(id=tweet_id()).with_columns(
            text=pl.when("retweet").then(copied).otherwise("text"),
            retweet_of=pl.when("retweet").then(pl.col("id").gather(source)),
            reply_to=pl.lit(None, pl.String),
        )

    def _texts(self, topic: np.ndarray) -> pl.Series:
        rng = self.rng
        tweet = np.arange(len(topic)).repeat(2 + rng.negative_binomial(4, 0.35, len(topic)).clip(max=18))
        own = self.topic_words[topic[tweet], _heavy_tailed(rng, TOPIC_WORDS, len(tweet))]
        word = np.where(rng.random(len(tweet)) < 0.55, own, _heavy_tailed(rng, VOCABULARY, len(tweet)))
        joints = pl.Series(_JOINTS).gather(_heavy_tailed(rng, len(_JOINTS), len(tweet)))
        phrases = pl.DataFrame(
            {"tweet": pl.Series(tweet).set_sorted(), "text": self.words.gather(word) + joints}
        )
        return phrases.group_by("tweet", maintain_order=True).agg("text")["text"].list.join("")


def archive(path: str | Path, tweets: int, slots: int, seed: int = 0) -> Path:
    """Write `tweets` v1.1 statuses as JSON Lines, evenly over `slots` half hours, in constant memory.

    Made-up nouns are joined by real particles. Words, authors and retweets are heavy-tailed; topics drift.
    """
    if tweets < 1 or slots < 1:
        raise TopictideError(f"An archive cannot have {tweets} tweets in {slots} slots. Ask for at least 1.")
    rng = np.random.default_rng(seed)
    source = _Archive(
        rng,
        _spell(rng),
        authors=max(TOPICS, min(tweets // TWEETS_PER_AUTHOR, 1_000_000), tweets // slots),
        topic_words=rng.integers(300, VOCABULARY // 4, (TOPICS, TOPIC_WORDS)),
        popularity=rng.normal(0, 0.9, TOPICS),
    )
    with Path(path).open("wb") as file:
        for slot in range(slots):
            count = tweets * (slot + 1) // slots - tweets * slot // slots
            for first, last in pairwise([*range(0, count, BATCH), count]):
                start, span = START + SLOT * slot + SLOT * first / count, SLOT * (last - first) / count
                statuses(source.batch(last - first, start, span), "ja").write_ndjson(file)
            source.advance()
    return Path(path)
