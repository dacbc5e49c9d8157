"""Generated streams for the tests and the benchmark of change. Their words are made up."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import product

import numpy as np
import polars as pl

START = datetime(2024, 3, 4, tzinfo=UTC)
ENTITY = "zorq"
WORDS = np.array(["".join(letters) + "q" for letters in product("bdfgklmnprtv", "aeiou", "bdgkmptv")])
TOPICS, LENGTH = 6, 8


@dataclass(frozen=True)
class Stream:
    slots: int = 24
    hours: int = 1
    """The width of a slot."""
    tweets: int = 100
    """In the smallest slot."""
    volume: str = "steady"
    """Or `step`, `ramp`, `random` or `daily`, which all vary tenfold."""
    rhythm: bool = False
    """Topics rise and fall with the hour."""
    wobble: bool = False
    """The topics' shares are drawn afresh for each slot."""
    changed: float = 0
    """The share of the entity's tweets that take a new topic, from the slot `at`."""
    at: int = 0

    def sizes(self, rng: np.random.Generator) -> np.ndarray:
        slots = np.arange(self.slots)
        exponent = {
            "steady": 0 * slots,
            "step": slots >= self.slots // 2,
            "ramp": slots / (self.slots - 1),
            "random": rng.random(self.slots),
            "daily": (1 + np.sin(2 * np.pi * slots * self.hours / 24)) / 2,
        }[self.volume]
        return (self.tweets * 10.0**exponent).astype(int)

    def timed(self, texts: pl.Series, slot: np.ndarray) -> pl.DataFrame:
        times = [START + timedelta(hours=int(own) * self.hours, minutes=1) for own in slot]
        return pl.DataFrame({"id": np.arange(len(slot)), "time": times, "text": texts})

    def generate(self, seed: int) -> pl.DataFrame:
        """Each tweet draws its words from one topic by Zipf's law. Half of them name the entity."""
        rng = np.random.default_rng(seed)
        slot = np.repeat(np.arange(self.slots), self.sizes(rng))
        shares = rng.dirichlet([20] * TOPICS, self.slots) if self.wobble else np.ones((self.slots, TOPICS))
        turns = np.arange(self.slots)[:, None] * self.hours / 24 + np.arange(TOPICS) / TOPICS
        bounds = (shares * np.exp(self.rhythm * np.sin(2 * np.pi * turns))).cumsum(axis=1)
        topic = (rng.random((len(slot), 1)) > (bounds / bounds[:, -1:])[slot]).sum(axis=1)
        names = rng.random(len(slot)) < 0.5
        topic[names & (slot >= self.at) & (rng.random(len(slot)) < self.changed)] = TOPICS
        zipf = 1 / np.arange(2, len(WORDS) + 2)
        ranks = rng.choice(len(WORDS), (len(slot), LENGTH), p=zipf / zipf.sum())
        words = np.array([rng.permutation(WORDS) for _ in range(TOPICS + 1)])[topic[:, None], ranks]
        words[names, 0] = ENTITY
        return self.timed(pl.Series(map(" ".join, words.tolist())), slot)

    def shuffle(self, texts: pl.Series, seed: int) -> pl.DataFrame:
        """Deal real texts, retweets and all, to the slots at random."""
        rng = np.random.default_rng(seed)
        slot = np.repeat(np.arange(self.slots), self.sizes(rng))
        return self.timed(texts.gather(rng.choice(len(texts), len(slot), replace=False)), slot)
