"""Reading a run's tweets into the arrays that the story model works on."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.stories.membership import Members
from analytics.stories.texts import Texts, renumbered
from analytics.stories.threads import follow, sources, without_forums
from graphstore.schema.topics import ABOUT
from topictide.core.bundles import bundles
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.queries.relays import IDS, REFERENCES, trace
from topictide.topics.describing import UNRELATED
from topictide.topics.draft import Draft
from topictide.topics.rivals.cues import denies
from topictide.topics.selection import passing, run_query
from topictide.words.emoji import is_emoji

LINKS = (*IDS, *REFERENCES.values())


@dataclass(frozen=True)
class Corpus:
    tweets: pl.DataFrame
    """`id`, `slot`, `time`, `author` and `lineage`, in order of time. `text` is the row in `texts`.

    `seed` is the number of its topic, or null.

    Tweets of one `wording` have the same words. `follows` is the row of the tweet that one relays, or −1.
    """
    texts: Texts
    vocabulary: pl.Series

    @property
    def seeds(self) -> NDArray[np.int64]:
        """The number of each text's topic, or −1."""
        first = self.tweets["seed"].filter(self.tweets["text"].is_first_distinct())
        return first.cast(pl.Int64).fill_null(-1).to_numpy()

    def with_stories(self, texts: Members) -> pl.DataFrame:
        """Return the tweets with their `fit` and `story`, which is numbered from 0 and null for none."""
        text = self.tweets["text"].to_numpy()
        own = Members(texts.story[text], texts.fit[text])
        members = follow(own, self.tweets["follows"].to_numpy(), self.tweets["retweet"].to_numpy())
        story = pl.Series(renumbered(members.story))
        return self.tweets.with_columns(story=pl.when(story >= 0).then(story), fit=members.fit)


def read_corpus(
    workspace: Stores, draft: Draft, settings: RunSettings, topics: pl.DataFrame, parts: pl.DataFrame
) -> Corpus | None:
    """Read the tweets that pass a run's filters, given its TOPIC and PART_OF rows. Without a subject, return None."""
    parts = parts.join(topics.filter(pl.col("label") != UNRELATED).select(topic="id"), on="topic").sort(
        "topic"
    )
    if parts.is_empty():
        return None
    chained = parts.with_row_index("seed").cast({"lineage": pl.Enum(parts["lineage"].unique().sort())})
    sizes, matching = workspace.slot_sizes(), run_query(workspace, draft.run, settings)
    frames, held, spellings, texts = [], [], [], 0
    for slots in bundles({slot: sizes.get(slot, 0) for slot in draft.slots}):
        rows = passing(workspace.store, slots, settings, matching, LINKS)
        about = draft.read(workspace.store, ABOUT, slots, ["tweet", "topic"]).join(chained, on="topic")
        rows = rows.with_columns(wording=pl.col("words").list.join("\x1f").hash())
        distinct = rows.unique(["slot", "wording"], keep="first", maintain_order=True).with_row_index(
            "text", texts
        )
        frames.append(
            rows.select("slot", "time", "author", "wording", *LINKS)
            .join(distinct.select("slot", "wording", "text"), on=["slot", "wording"], maintain_order="left")
            .join(about.select("seed", "lineage", id="tweet"), on="id", how="left", maintain_order="left")
        )
        words = distinct.select("text", word="words").explode("word").drop_nulls()
        spellings.append(words["word"].unique())
        held.append(words.with_columns(pl.col("word").hash()))
        texts += distinct.height
    tweets = _with_threads(pl.concat(frames))
    matrix, vocabulary = _matrix(pl.concat(held), pl.concat(spellings), texts)
    return Corpus(tweets, _texts(tweets, matrix, vocabulary, workspace), vocabulary)


def _matrix(held: pl.DataFrame, spellings: pl.Series, texts: int) -> tuple[csr_array, pl.Series]:
    """Return texts × words and the sorted words, given each `text` with the hash of each `word`.

    A word of one text joins it to nothing, and is left out.
    """
    repeated = held["word"].value_counts().filter(pl.col("count") > 1)
    words = spellings.unique().to_frame("spelled").with_columns(word=pl.col("spelled").hash())
    words = words.join(repeated, on="word", how="semi").filter(~is_emoji(pl.col("spelled"))).sort("spelled")
    held = held.join(
        words.with_row_index("column").select("word", "column"), on="word", maintain_order="left"
    )
    starts = np.append(0, np.bincount(held["text"].to_numpy(), minlength=texts).cumsum()).astype(np.int32)
    columns = held["column"].to_numpy().astype(np.int32)
    matrix = csr_array((np.ones(held.height, np.float32), columns, starts), (texts, words.height))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix, words["spelled"]


def _with_threads(tweets: pl.DataFrame) -> pl.DataFrame:
    reference = tweets.select(pl.coalesce(*REFERENCES.values())).to_series()
    named = reference.drop_nulls().unique().implode()
    linked = tweets.with_row_index("place").filter(
        reference.is_not_null() | pl.any_horizontal(pl.col(IDS).is_in(named))
    )
    # Copies are found by the model itself, so only stated references are traced.
    unknown = pl.lit(None, pl.UInt64)
    traced = trace(linked.with_columns(wording=unknown, opening=unknown, is_retweet=False)).drop_nulls(
        "parent"
    )
    follows = np.full(tweets.height, -1)
    follows[traced["place"].to_numpy()] = linked["place"].gather(traced["parent"]).to_numpy()
    retweet = tweets["retweet_of"].is_not_null()
    follows = without_forums(follows, retweet.to_numpy())
    return tweets.select(
        "id",
        "slot",
        "time",
        "author",
        "seed",
        "lineage",
        "text",
        "wording",
        follows=pl.Series(follows),
        retweet=retweet,
    )


def _texts(tweets: pl.DataFrame, matrix: csr_array, vocabulary: pl.Series, workspace: Stores) -> Texts:
    """A text has weight if some tweet with it follows no other: a thread is about what its source says."""
    text, follows = tweets["text"].to_numpy(), tweets["follows"].to_numpy()
    distinct = tweets.filter(pl.col("text").is_first_distinct()).select(
        "slot", "wording", free=pl.Series(np.bincount(text, follows < 0) > 0)
    )
    weight = distinct.select(pl.col("free") / pl.sum("free").over("wording").clip(1)).to_series().to_numpy()
    followed = np.bincount(text[sources(follows)], minlength=distinct.height).astype(np.float64)
    denying = matrix @ pl.select(denies(pl.lit(vocabulary))).to_series().to_numpy() > 0
    return Texts(matrix, _slot_numbers(distinct["slot"], workspace), weight, followed, denying)


def _slot_numbers(slots: pl.Series, workspace: Stores) -> NDArray[np.int64]:
    starts = slots.unique(maintain_order=True)
    widths = starts.diff() / (workspace.calendar.ends(starts) - starts)
    return widths.round().clip(1).fill_null(0).cum_sum().cast(pl.Int64).gather(slots.rle_id()).to_numpy()
