"""Finding and naming the stories of one block."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.stories.find import FEWEST_TWEETS, find_stories
from analytics.stories.membership import Members
from analytics.stories.settings import StorySettings
from analytics.stories.texts import renumbered
from analytics.stories.traits import describe
from graphstore.schema.tables import WORDS
from topictide.core.stores import Stores
from topictide.queries.relays import IDS
from topictide.topics.reading import Reading
from topictide.topics.stories.carrying import continued
from topictide.topics.stories.corpus import Corpus, to_corpus
from topictide.topics.stories.naming import name_stories
from topictide.topics.stories.tallies import measures, tally
from topictide.words import Lexicon

SHOWN_WORDS = 10
NAMES = pl.Schema(
    {
        "story": pl.Int64(),
        "size": pl.Int64(),
        "coherence": pl.Float64(),
        "phrase": pl.String(),
        "headline": pl.String(),
        "words": WORDS,
    }
)
"""What a block calls its stories. A story is named by the block in which its `size`, in texts, is largest."""


@dataclass(frozen=True)
class Past:
    """What a block is told of those before it."""

    names: pl.DataFrame = field(default_factory=NAMES.to_frame)
    volumes: pl.DataFrame | None = None

    @property
    def stories(self) -> int:
        return self.names["story"].n_unique()

    @property
    def taken(self) -> Mapping[str, int]:
        return dict(self.names.select(pl.col("phrase").str.to_lowercase(), "story").iter_rows())


def find_block(
    workspace: Stores,
    reading: Reading,
    related: NDArray[np.bool_],
    settings: StorySettings,
    marked: Callable[[], pl.Series],
    past: Past,
) -> tuple[dict[str, pl.DataFrame], NDArray[np.int64]]:
    """Return a block's `members`, `topics`, `names` and tallies, and the story of each text that is a source.

    `related` tells the topics that have a subject, and `marked` gives the automated authors.
    """
    corpus = to_corpus(reading, workspace.calendar)
    topic, earlier = _numbers(reading.texts, "topic"), _numbers(reading.texts, "earlier")
    seeds = np.where(
        earlier >= 0, len(related) + earlier, np.where(np.append(related, False)[topic], topic, -1)
    )
    found = find_stories(corpus.texts, seeds, settings)
    tweets = _own_tweets(
        corpus, Members(continued(found.members.story, earlier, past.stories), found.members.fit), past
    )
    told, sources = (
        tweets.filter(pl.col("story") >= 0),
        tweets.select("text", "story").filter(tweets["follows"] < 0),
    )
    story = earlier.copy()
    story[sources["text"]] = sources["story"]
    weighed = reading.texts.select("slot", story=story, weight=corpus.texts.weight).filter(earlier < 0)
    counted = tally(tweets, weighed, marked())
    names = NAMES.to_frame()
    if told.height:
        count = max(story.max(), told["story"].to_numpy().max()) + 1
        worth, coherence = describe(corpus.texts, story, count, found.topicality)
        rows = measures(
            counted, pl.DataFrame({"story": np.arange(count), "coherence": coherence}), past.volumes
        )
        values = _word_values(worth, rows["story"], corpus.vocabulary)
        named = name_stories(rows, values, told, reading.texts, Lexicon.stored(workspace), past.taken)
        words = pl.Series([list(own)[:SHOWN_WORDS] for own in values], dtype=WORDS)
        names = rows.hstack(named).with_columns(size="texts", words=words).select(NAMES.names()).cast(NAMES)
    frames = {
        "members": told.select(
            *IDS, "time", "author", "story", weight=(pl.col("fit") / (1 + pl.col("fit"))).round(3)
        ),
        "topics": tweets.group_by("story", "topic").len().filter(pl.lit(pl.Series(related)).gather("topic")),
        "names": names,
    }
    return frames | counted._asdict(), story


def _numbers(rows: pl.DataFrame, column: str) -> NDArray[np.int64]:
    return rows[column].fill_null(-1).to_numpy() if column in rows else np.full(rows.height, -1)


def _own_tweets(corpus: Corpus, texts: Members, past: Past) -> pl.DataFrame:
    """Return the block's own tweets with their `story`. The new stories are numbered without gaps."""
    own, earlier = corpus.own_stories(texts), _numbers(corpus.tweets, "earlier")
    carried = earlier >= 0
    tweets = corpus.with_stories(
        Members(np.where(carried, earlier, own.story), np.where(carried, 1, own.fit))
    )
    tweets = tweets.filter(~carried) if carried.any() else tweets
    story = tweets["story"].to_numpy()
    new = np.where(story >= past.stories, story, -1)
    if past.stories:  # A new story may have owed its size to the carried texts.
        new[np.bincount(new + 1)[new + 1] < FEWEST_TWEETS] = -1
    new = np.where(new >= 0, past.stories + renumbered(new), -1)
    return tweets.with_columns(story=np.where(story < past.stories, story, new))


def _word_values(worth: csr_array, stories: pl.Series, vocabulary: pl.Series) -> list[dict[str, float]]:
    """Return what each word adds to a phrase for each of some stories, the best first."""
    spelled, values = vocabulary.gather(worth.indices).to_list(), np.sqrt(worth.data).tolist()
    rows = (slice(*worth.indptr[story : story + 2]) for story in stories)
    return [dict(zip(spelled[row], values[row], strict=True)) for row in rows]
