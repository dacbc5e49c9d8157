"""How the stories of a large run go on from one block to the next.

A block is fitted together with some texts of the stories so far, and with the earlier tweets that its own relay.
In a `Reading`, those rows have the number of their story as `earlier`.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topictide.queries.relays import IDS, REFERENCES
from topictide.topics.reading import Reading

STORY_TEXTS, MOST_TEXTS = 100, 60_000
"""The texts that are carried over for one story, and for all. The stories seen last come first."""
RELAY_REACH = 2
"""A reply, quote or retweet follows a tweet of so many earlier blocks."""


def carried_over(reading: Reading, story: NDArray[np.int64]) -> Reading:
    """Draw texts for the next block, given each one's story or −1. The draw is even over all of a story's blocks."""
    rows = (
        reading.texts.select("slot", "wording", story=story)
        .with_row_index("row")
        .filter(pl.col("story") >= 0)
    )
    rows = rows.unique(["story", "wording"], keep="first", maintain_order=True)
    rows = rows.with_columns(last=pl.max("slot").over("story"), size=pl.len().over("story"))
    rows = rows.sort("last", "size", "story", "wording", descending=[True, True, False, False])
    drawn = rows.filter(pl.int_range(pl.len()).over("story") < STORY_TEXTS).head(MOST_TEXTS).sort("row")
    texts = reading.texts[drawn["row"]].with_columns(topic=pl.lit(None, pl.Int64), earlier=drawn["story"])
    used = texts["words"].explode().unique().implode()
    return with_tweets(texts, reading.spellings.filter(pl.col("word").is_in(used)))


def with_tweets(texts: pl.DataFrame, spellings: pl.DataFrame) -> Reading:
    """Give each carried text a tweet to stand for it."""
    return Reading(texts.select("earlier", text=pl.int_range(pl.len(), dtype=pl.Int32)), texts, spellings)


def relayed(reading: Reading, members: Sequence[pl.LazyFrame]) -> Reading:
    """Return the tweets among some earlier blocks' `members` that a block refers to. They share one empty text."""
    named = reading.tweets.select(pl.coalesce(*REFERENCES.values()).drop_nulls().unique()).to_series()
    wanted = pl.any_horizontal(pl.col(IDS).is_in(named.implode()))
    sources = pl.concat(members[-RELAY_REACH:]).filter(wanted if len(named) else False)
    tweets = sources.select(*IDS, earlier="story", text=pl.lit(0, pl.Int32)).collect()
    blank = reading.texts.head(min(tweets.height, 1)).select("slot", "wording", pl.col("words").list.head(0))
    return Reading(tweets, blank, reading.spellings.clear())


def continued(found: NDArray[np.int64], earlier: NDArray[np.int64], known: int) -> NDArray[np.int64]:
    """Return the run's number for each text's story, given the one `found` in its block and its `earlier` one.

    A story goes on from the earlier one that gave it most texts, if that is more than half of those carried over.
    The others are numbered after the `known` stories.
    """
    numbers = np.append(known + np.arange(found.max(initial=-1) + 1), -1)
    shared = (
        pl.DataFrame({"found": found, "earlier": earlier})
        .filter(pl.col("earlier") >= 0)
        .group_by(pl.all())
        .len()
        .filter(2 * pl.col("len") > pl.sum("len").over("earlier"), pl.col("found") >= 0)
        .sort("len", -pl.col("earlier"))
        .unique("found", keep="last")
    )
    numbers[shared["found"]] = shared["earlier"]
    return numbers[found]
