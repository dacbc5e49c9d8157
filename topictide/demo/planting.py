"""Abstract stories on made-up words, with as many births, splits, merges and pauses as a test asks for."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np
import polars as pl

from topictide.core.errors import TopictideError
from topictide.demo.truth import EVENTS, LINKS, SLOT, Story, tweet_id

START = datetime(2021, 3, 1, tzinfo=UTC)
DENIALS = ("false", "hoax", "fake", "untrue", "debunked")
_SYLLABLES = [consonant + vowel for consonant in "bdgklmnprtvz" for vowel in "aiou"]


@dataclass(frozen=True)
class Rivalry:
    """Two stories: a `rumour`, and a `correction` that starts later, runs beside it and overtakes it."""

    common: float = 0.8
    """The share of each side's own-story words that comes from the vocabulary of both."""
    once: float = 0.5
    """The share of each side's authors who post once."""
    denial: bool = False
    """Whether half the corrections hold a word of denial."""


@dataclass(frozen=True)
class Plan:
    """What to plant. Each split, merge, pause and end happens to different stories."""

    slots: int = 12
    topics: int = 8
    """Stories in the first slot."""
    births: int = 2
    ends: int = 1
    splits: int = 1
    merges: int = 1
    pauses: int = 1
    gaps: int = 0
    """Slots with no tweets, in addition to `slots`."""
    tweets: int = 40
    """Tweets of an average story in one slot."""
    length: int = 10
    """Words in an average tweet."""
    vocabulary: int = 30
    """Words of one story."""
    noise: float = 0.2
    """The share of words drawn from a vocabulary common to all stories."""
    drift: float = 0.2
    """The standard deviation of the step that each word's log weight takes between slots."""
    once: float = 0.5
    """The share of a story's authors who post once."""
    posts: int = 6
    """Tweets by an average one of the other authors."""
    rivalry: Rivalry | None = None


@dataclass
class _Strand:
    name: str
    words: np.ndarray
    weights: np.ndarray
    volume: np.ndarray
    """Expected tweets in each slot."""
    once: float


@dataclass
class _Plot:
    """The stories and links, as they are laid out."""

    plan: Plan
    rng: np.random.Generator
    strands: list[_Strand] = field(default_factory=list)
    links: list[tuple[str, str, str, int]] = field(default_factory=list)
    words: int = 0

    def vocabulary(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """Return unused words with Zipf weights."""
        self.words += size
        weights = 1 / np.arange(2, size + 2)
        return np.arange(self.words - size, self.words), weights / weights.sum()

    def add(self, start: int, stop: int, *parts: _Strand) -> _Strand:
        """Add a story on new words, or on an even mix of the words of `parts`."""
        words, weights = self.vocabulary(self.plan.vocabulary)
        volume = np.zeros(self.plan.slots)
        volume[start:stop] = self.plan.tweets * self.rng.uniform(0.6, 1.4)
        if parts:
            words = np.concatenate([part.words for part in parts])
            weights = np.concatenate([part.weights for part in parts]) / len(parts)
        self.strands.append(_Strand(f"story{len(self.strands)}", words, weights, volume, self.plan.once))
        return self.strands[-1]

    def moment(self) -> int:
        return int(self.rng.integers(2, self.plan.slots - 1))

    def add_split(self) -> None:
        at = self.moment()
        children = [self.add(at, self.plan.slots) for _ in range(2)]
        parent = self.add(0, at, *children)
        self.links += [(parent.name, child.name, "split", at) for child in children]

    def add_merge(self) -> None:
        at = self.moment()
        parents = [self.add(0, at) for _ in range(2)]
        child = self.add(at, self.plan.slots, *parents)
        self.links += [(parent.name, child.name, "merge", at) for parent in parents]

    def add_pause(self) -> None:
        stop = self.moment()
        self.add(0, self.plan.slots).volume[max(1, stop - int(self.rng.integers(0, 3))) : stop + 1] = 0

    def add_rivals(self, rivalry: Rivalry) -> None:
        slots = self.plan.slots
        shared, shared_weights = self.vocabulary(self.plan.vocabulary)
        for name, start, ramp in (("rumour", 0, (1.8, 0.7)), ("correction", slots // 4, (0.7, 1.8))):
            own, own_weights = self.vocabulary(max(2, round(self.plan.vocabulary * (1 - rivalry.common))))
            weights = np.concatenate([shared_weights * rivalry.common, own_weights * (1 - rivalry.common)])
            volume = np.zeros(slots)
            volume[start:] = self.plan.tweets * np.linspace(*ramp, slots - start)
            self.strands.append(_Strand(name, np.concatenate([shared, own]), weights, volume, rivalry.once))
        self.links.append(("rumour", "correction", "rival", slots // 4))


def made_up_word(number: int) -> str:
    """Spell a number as a word that no lemmatiser or stop list knows."""
    count = len(_SYLLABLES)
    # A multiplier coprime to the count spreads neighbouring numbers over different spellings.
    spread = number * 7919 % count**3
    return "".join(_SYLLABLES[spread // count**place % count] for place in range(3)) + "x"


def planted(settings: Plan | None = None, seed: int = 0) -> Story:
    """Generate stories to a plan. `Story.company` is a leading word of the rivals, or of the last story."""
    plan, rng = settings or Plan(), np.random.default_rng(seed)
    plot = _lay_out(plan, rng)
    gaps = rng.integers(1, max(2, plan.slots), plan.gaps)
    starts = [START + SLOT * int(slot + (gaps <= slot).sum()) for slot in range(plan.slots)]
    background = plot.vocabulary(10 * plan.vocabulary)
    spelling = np.array([made_up_word(number) for number in range(plot.words)])
    # One walk for each word, so that stories which share a word agree on how it drifts.
    drift = np.exp(rng.normal(0, plan.drift, (plan.slots, plot.words)).cumsum(axis=0))
    rows = []
    for strand in plot.strands:
        volume = rng.poisson(strand.volume)
        authors = iter(_authors(int(volume.sum()), strand.once, plan.posts, rng))
        denies = strand.name == "correction" and plan.rivalry is not None and plan.rivalry.denial
        for slot, count in enumerate(volume):
            own = strand.weights * drift[slot, strand.words]
            weights = np.concatenate([own / own.sum() * (1 - plan.noise), background[1] * plan.noise])
            lengths = 3 + rng.poisson(max(0, plan.length - 3), count)
            drawn = spelling[
                rng.choice(np.concatenate([strand.words, background[0]]), lengths.sum(), p=weights)
            ]
            for words in np.split(drawn, lengths.cumsum())[:-1]:
                denial = [rng.choice(DENIALS)] if denies and rng.random() < 0.5 else []
                time = starts[slot] + SLOT * int(rng.integers(SLOT.seconds)) / SLOT.seconds
                rows.append(
                    (time, f"{strand.name}/{next(authors)}", " ".join([*words, *denial]), strand.name)
                )
    tweets = pl.DataFrame(rows, ["time", "author", "text", "story"], orient="row").sort(
        "time", maintain_order=True
    )
    # Authors are numbered by their first tweet, so that a handle does not give the story away.
    handle = pl.col("row").min().over("author").rank("dense")
    return Story(
        tweets=tweets.with_row_index("row").select(
            id=tweet_id(),
            time="time",
            author=pl.format("demo_user_{}", handle),
            text="text",
            retweet_of=pl.lit(None, pl.String),
            reply_to=pl.lit(None, pl.String),
            story="story",
        ),
        links=pl.DataFrame([(*link[:3], starts[link[3]]) for link in plot.links], LINKS, orient="row"),
        events=pl.DataFrame(schema=EVENTS),
        lang="en",
        company=str(spelling[plot.strands[-1].words[0]]),
    )


def _lay_out(plan: Plan, rng: np.random.Generator) -> _Plot:
    eventful = plan.splits + 2 * plan.merges + plan.pauses + plan.ends
    if eventful > plan.topics:
        raise TopictideError(f"These splits, merges, pauses and ends need {eventful} topics. Raise `topics`.")
    if (eventful or plan.births) and plan.slots < 4:
        raise TopictideError("Births, splits, merges, pauses and ends need 4 slots. Raise `slots`.")
    plot = _Plot(plan, rng)
    for _ in range(plan.topics - eventful):
        plot.add(0, plan.slots)
    for _ in range(plan.births):
        plot.add(plot.moment(), plan.slots)
    for _ in range(plan.ends):
        plot.add(0, plot.moment())
    for _ in range(plan.splits):
        plot.add_split()
    for _ in range(plan.merges):
        plot.add_merge()
    for _ in range(plan.pauses):
        plot.add_pause()
    if plan.rivalry:
        plot.add_rivals(plan.rivalry)
    return plot


def _authors(tweets: int, once: float, posts: int, rng: np.random.Generator) -> np.ndarray:
    """Give each of a story's tweets an author, so that the share `once` of them post once."""
    regulars = min(tweets // 2, round(tweets * (1 - once) / (once + (1 - once) * posts)))
    if not regulars:
        return np.arange(tweets)
    singles = min(tweets - 2 * regulars, round(regulars * once / (1 - once)))
    further = rng.integers(regulars, size=tweets - singles - 2 * regulars)
    return rng.permutation(np.concatenate([np.arange(regulars + singles), np.arange(regulars), further]))
