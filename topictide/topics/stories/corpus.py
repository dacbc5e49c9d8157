"""From a run's tweets to the arrays that the story model works on."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.numbering import factorize
from analytics.stories.membership import Members
from analytics.stories.texts import Texts
from analytics.stories.threads import follow, sources, without_forums
from topictide.core.slots import Calendar
from topictide.queries.relays import IDS, REFERENCES, trace
from topictide.topics.reading import Reading
from topictide.topics.rivals.cues import denies


@dataclass(frozen=True)
class Corpus:
    tweets: pl.DataFrame
    """Those of a `Reading`. `follows` is the row of the tweet that one relays, or −1, and it may be a `retweet`."""
    texts: Texts
    vocabulary: pl.Series

    def own_stories(self, texts: Members) -> Members:
        """Give each tweet the story that its text tells."""
        text = self.tweets["text"].to_numpy()
        return Members(texts.story[text], texts.fit[text])

    def with_stories(self, own: Members) -> pl.DataFrame:
        """Return the tweets with their `fit` and `story`, or −1, once replies have followed their sources."""
        members = follow(own, self.tweets["follows"].to_numpy(), self.tweets["retweet"].to_numpy())
        return self.tweets.with_columns(story=members.story, fit=members.fit)


def to_corpus(reading: Reading, calendar: Calendar) -> Corpus:
    tweets = _with_threads(reading.tweets)
    matrix, vocabulary = _matrix(reading.texts["words"], reading.spellings)
    text, follows = tweets["text"].to_numpy(), tweets["follows"].to_numpy()
    # A text has weight if some tweet with it follows no other: a thread is about what its source says.
    free, wording = np.bincount(text, follows < 0) > 0, factorize(reading.texts["wording"].to_numpy()).number
    weight = free / np.bincount(wording, free).clip(1)[wording]
    followed = np.bincount(text[sources(follows)], minlength=len(free)).astype(np.float64)
    denying = matrix @ pl.select(denies(pl.lit(vocabulary))).to_series().to_numpy() > 0
    slots = _slot_numbers(reading.texts["slot"], calendar)
    return Corpus(tweets, Texts(matrix, slots, weight, followed, denying), vocabulary)


def _matrix(words: pl.Series, spellings: pl.DataFrame) -> tuple[csr_array, pl.Series]:
    """Return texts × words and the sorted words. A word that is used once joins nothing, and is left out."""
    hashes = words.explode().drop_nulls().to_numpy()
    number, first = factorize(hashes)
    repeated = pl.DataFrame({"word": hashes[first]}).with_row_index("number").filter(np.bincount(number) > 1)
    known = repeated.join(spellings, on="word").sort("spelled")
    columns = np.full(len(first), -1, np.int32)
    columns[known["number"]] = np.arange(known.height)
    column = columns[number]
    dropped, starts = (
        np.flatnonzero(column < 0),
        np.append(0, words.list.len().to_numpy().cumsum(dtype=np.int64)),
    )
    starts, column = (starts - dropped.searchsorted(starts)).astype(np.int32), column[column >= 0]
    matrix = csr_array((np.ones(len(column), np.float32), column, starts), (len(words), known.height))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix, known["spelled"]


def _with_threads(tweets: pl.DataFrame) -> pl.DataFrame:
    reference = tweets.select(pl.coalesce(*REFERENCES.values())).to_series()
    retweet, follows = tweets["retweet_of"].is_not_null(), np.full(tweets.height, -1)
    if len(named := reference.drop_nulls().unique()):
        linked = (
            tweets.select(*IDS, *REFERENCES.values())
            .with_row_index("place")
            .filter(reference.is_not_null() | pl.any_horizontal(pl.col(IDS).is_in(named.implode())))
        )
        # Copies are found by the model itself, so only stated references are traced.
        unknown = pl.lit(None, pl.UInt64)
        traced = trace(linked.with_columns(wording=unknown, opening=unknown, is_retweet=False))
        traced = traced.select("place", "parent").drop_nulls()
        follows[traced["place"].to_numpy()] = linked["place"].gather(traced["parent"]).to_numpy()
        follows = without_forums(follows, retweet.to_numpy())
    return tweets.drop(*REFERENCES.values()).with_columns(follows=follows, retweet=retweet)


def _slot_numbers(slots: pl.Series, calendar: Calendar) -> NDArray[np.int64]:
    starts = slots.unique(maintain_order=True)
    widths = starts.diff() / (calendar.ends(starts) - starts)
    return widths.round().clip(1).fill_null(0).cum_sum().cast(pl.Int64).gather(slots.rle_id()).to_numpy()
