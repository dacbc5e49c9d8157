"""Real posts as slots, with the product's words, for every benchmark that finds topics."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import polars as pl
from sklearn.metrics import adjusted_mutual_info_score

from analytics.coherence import coherence
from analytics.features import feature_words
from analytics.topics import Topics
from benchmarks.harness import data
from topictide.core.settings import RunSettings
from topictide.topics.matrices import SlotMatrices, to_matrices
from topictide.topics.methods import METHODS
from topictide.topics.selection import SlotData
from topictide.words import tokenise
from topictide.words.emoji import without_emoji

SETS = ("crisislex26", "pheme", "gop-debate", "google-news")
TOP_WORDS = 10


def agreement(labels: pl.Series, found: pl.Series) -> float:
    """Return the AMI over the posts that have a label. Those in no cluster count as one more."""
    rows = pl.DataFrame(
        {"label": labels.rank("dense"), "found": found.rank("dense").fill_null(0)}
    ).drop_nulls()
    return float(adjusted_mutual_info_score(rows["label"].to_numpy(), rows["found"].to_numpy()))


@dataclass(frozen=True)
class Slot:
    posts: pl.DataFrame
    """`text`, `author`, `words`, and in a labelled set `time` and `label`."""
    matrices: SlotMatrices

    @classmethod
    def of(cls, posts: pl.DataFrame) -> "Slot":
        return cls(posts, to_matrices(posts))

    @property
    def classes(self) -> int:
        return self.posts["label"].drop_nulls().n_unique()

    def find(self, **settings: Any) -> Topics:
        """Find topics as `analyze` does with these settings."""
        chosen, slot = (
            RunSettings(**settings),
            SlotData(datetime.fromtimestamp(0, UTC), self.posts.with_columns(units="words"), self.matrices),
        )
        method = METHODS[chosen.method]
        if method.scope == "slot":
            return method.load().find(slot, chosen)
        return method.load().find_all([slot], chosen).topics[0]

    def ami(self, topics: Topics) -> float:
        return agreement(self.posts["label"], pl.Series(topics.best))

    def npmi(self, topics: Topics) -> float:
        words = feature_words(topics).top(TOP_WORDS).by_topic(topics.words.shape[0])
        return float(coherence(self.matrices.tweets.counts, words)[1].mean())


def with_words(posts: pl.DataFrame) -> pl.DataFrame:
    unknown = pl.repeat(None, len(posts), dtype=pl.String, eager=True)
    found = tokenise(posts["text"], unknown, slots=pl.zeros(len(posts), eager=True))
    return posts.with_columns(found.select(without_emoji(pl.col("words"))))


def read_posts(name: str, folder: str = "labelled") -> pl.DataFrame:
    """Return a set's columns as text, with each id once."""
    posts = pl.read_csv(data(f"{folder}/{name}.csv.gz"), infer_schema=False)
    return posts.drop_nulls("text").unique("id", keep="first", maintain_order=True)


def read_labelled(name: str) -> pl.DataFrame:
    return with_words(read_posts(name).with_columns(pl.col("time").str.to_datetime(time_zone="UTC")))


def by_time(posts: pl.DataFrame, width: str, fewest: int) -> Iterator[Slot]:
    """Yield the slots that hold `fewest` posts of each of two labels, since AMI says nothing about one."""
    for _, within in posts.sort("time", maintain_order=True).group_by(
        pl.col("time").dt.truncate(width), maintain_order=True
    ):
        if (within["label"].drop_nulls().unique_counts() >= fewest).sum() > 1:
            yield Slot.of(within)
