"""Cutting a topic in two where two camps of authors write it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack
from scipy.sparse.csgraph import connected_components

from analytics.features import by_volume
from analytics.rivals.markers import TOLERANCE, Cut, fit_cut, seed_cut
from analytics.rivals.overlap import subject_overlap
from analytics.rows import SparseRows
from analytics.topics import FEWEST_AUTHORS, Topics, Tweets

FEWEST_IN_CAMP = 12
"""Authors. A smaller camp is a few friends or a few bots."""
FEWEST_TEXTS = 40
# A cut is sought in this many texts at most, and in this many by one author.
MOST_TEXTS = 600
MOST_BY_AUTHOR = 5
# Topics with this overlap may be pieces of the same two camps.
ALIKE = 0.45
MOST_PIECES = 5
# The least variational bound on the log Bayes factor. It understates the evidence: one camp gives about −10.
LEAST_GAIN = -3.0
# Evidence from authors needs this many texts by returning authors, in number and as a share. Loyalty, the part
# of the gain that is lost if every text has its own author, must reach these nats and this share of the gain.
FEWEST_REPEATS = 20
REPEAT_SHARE = 0.25
LEAST_LOYALTY = 12.0
LEAST_LOYALTY_SHARE = 0.15
LEAST_SHARED = 0.45
# The most that a second cut of either camp may gain: a share of the first cut's gain, or without loyalty these nats.
SLACK = 0.1
NO_CUT = -0.5
# Evidence from words alone needs marker words in both camps, and a share of words in common that is
# interpolated between these gains in nats.
SHARED_BY_GAIN = (5.0, 25.0, 60.0), (0.74, 0.62, LEAST_SHARED)
LEAST_MARKED = 0.05
LOYALTY_PER_REPEAT = 0.1


@dataclass(frozen=True)
class _Slot:
    """A slot's distinct texts, each credited to the first author who wrote it."""

    counts: csr_array
    order: NDArray[np.intp]
    """The texts, with each author's together."""
    author: NDArray[np.int64]
    topic: NDArray[np.int32]
    sampled: NDArray[np.bool_]
    """Whether a text is among its author's first few in its topic."""

    @classmethod
    def of(cls, tweets: Tweets, topics: Topics) -> "_Slot":
        first = np.empty(tweets.counts.shape[0], np.int64)
        first[tweets.text[::-1]] = np.arange(len(tweets.text))[::-1]
        author, topic = tweets.author[first].astype(np.int64), topics.best[first]
        # Authors are shuffled by a multiplicative hash, so that the first of them are a fair sample.
        author = np.where(author < 0, len(tweets.text) + first, author) * 2654435761 % 2**32
        order = np.lexsort((first, topic, author))
        author, topic = author[order], topic[order]
        sampled = np.ones(len(order), bool)
        sampled[MOST_BY_AUTHOR:] = (author[MOST_BY_AUTHOR:] != author[:-MOST_BY_AUTHOR]) | (
            topic[MOST_BY_AUTHOR:] != topic[:-MOST_BY_AUTHOR]
        )
        return cls(tweets.counts, order, author, topic, sampled)

    def texts(self, places: NDArray[np.intp]) -> tuple[SparseRows, NDArray[np.int64]]:
        """Return some texts, and where each author's start."""
        # For a few rows, scipy's indexing takes ten times as long.
        rows, indptr = self.order[places], self.counts.indptr
        lengths = indptr[rows + 1] - indptr[rows]
        starts = np.concatenate([[0], lengths.cumsum()])
        words = self.counts.indices[np.arange(starts[-1]) + (indptr[rows] - starts[:-1]).repeat(lengths)]
        uses = np.bincount(words)
        used = np.flatnonzero(uses)
        uses[used[np.argsort(-uses[used], kind="stable")]] = np.arange(len(used))
        author = self.author[places]
        changes = np.flatnonzero(np.concatenate([[True], author[1:] != author[:-1], [True]]))
        return SparseRows(
            starts, uses[words].astype(np.int32), np.ones(len(rows), np.float32), len(used)
        ), changes


def split_camps(tweets: Tweets, topics: Topics, most: int | None = None) -> Topics:
    """Give each of two camps its own topic, where they share one or are divided badly. Make `most` at most."""
    if tweets.author.max(initial=-1) + 1 < FEWEST_AUTHORS or not topics.words.shape[0]:
        return topics
    slot, count = _Slot.of(tweets, topics), topics.words.shape[0]
    sizes = np.bincount(slot.topic[slot.sampled & (slot.topic >= 0)], minlength=count)
    cuts = []
    for pieces, places, first in _cuts(slot, sizes, topics.words):
        if most is None or count + 2 - len(pieces) <= most:
            count += 2 - len(pieces)
            cuts.append((slot.order[places], first))
    return _with_cuts(tweets, topics, cuts) if cuts else topics


def _cuts(slot: _Slot, sizes: NDArray, words: csr_array) -> Iterator[tuple[NDArray, NDArray, NDArray]]:
    """Yield the topics that two camps replace, the places of their texts, and each one's chance of the first."""
    if sizes.max() < FEWEST_IN_CAMP:
        return
    whole = sizes >= FEWEST_TEXTS
    for pieces in _alike(words):
        if cut := _cut(slot, np.isin(slot.topic, pieces), joined=True):
            whole[pieces] = False
            yield pieces, *cut
    for topic in np.flatnonzero(whole):
        if cut := _cut(slot, slot.topic == topic, joined=False):
            yield np.array([topic]), *cut


def _alike(words: csr_array) -> list[NDArray]:
    alike = subject_overlap(words) >= ALIKE
    if not alike.any():
        return []
    labels = connected_components(csr_array(alike))[1]
    sizes = np.bincount(labels)
    return [np.flatnonzero(labels == label) for label in np.flatnonzero((sizes > 1) & (sizes <= MOST_PIECES))]


def _cut(slot: _Slot, members: NDArray[np.bool_], *, joined: bool) -> tuple[NDArray, NDArray] | None:
    """Seek two camps among some texts, which are `joined` if they come from several topics."""
    sample = np.flatnonzero(members & slot.sampled)[:MOST_TEXTS]
    if len(sample) < FEWEST_TEXTS or not (camps := _find_camps(slot, sample, joined)):
        return None
    places = np.flatnonzero(members)
    start = np.full(len(places), camps.first.mean())
    start[places.searchsorted(sample)] = camps.first
    return places, fit_cut(*slot.texts(places), start).first


def _find_camps(slot: _Slot, sample: NDArray, joined: bool) -> Cut | None:
    """Return two camps if authors keep to them, or if words separate them and few authors cross.

    Any real topic can be cut by its words repeatedly, so a cut by words alone counts only if neither
    side can be cut again.
    """
    texts, author_starts = slot.texts(sample)
    repeats = len(texts) - len(author_starts) + 1

    def loyalty(camps: Cut) -> float:
        return camps.gain - fit_cut(texts, np.arange(len(texts) + 1), camps.first).gain

    def is_only_cut(camps: Cut, slack: float) -> bool:
        sides = (slot.texts(sample[side]) for side in (camps.first > 0.5, camps.first <= 0.5))
        return all(fit_cut(*side, seed_cut(*side, by_authors=False)).gain < slack for side in sides)

    if repeats >= max(FEWEST_REPEATS, REPEAT_SHARE * len(texts)):
        camps = fit_cut(texts, author_starts, seed_cut(texts, author_starts, by_authors=True))
        if _plausible(author_starts, camps, LEAST_SHARED) and loyalty(camps) >= max(
            LEAST_LOYALTY, LEAST_LOYALTY_SHARE * camps.gain
        ):
            return camps if not joined or is_only_cut(camps, SLACK * camps.gain) else None
    camps = fit_cut(texts, author_starts, seed_cut(texts, author_starts, by_authors=False))
    least_shared = float(np.interp(camps.gain, *SHARED_BY_GAIN))
    if not _plausible(author_starts, camps, least_shared) or camps.marked < LEAST_MARKED:
        return None
    loyal = loyalty(camps)
    slack = SLACK * camps.gain if loyal >= LEAST_LOYALTY else NO_CUT
    # The second fit takes a few more steps, so loyalty comes out a little below 0 where nobody repeats.
    crossing = loyal < LOYALTY_PER_REPEAT * repeats - TOLERANCE * (10 + abs(camps.gain))
    return camps if not crossing and is_only_cut(camps, slack) else None


def _plausible(author_starts: NDArray[np.int64], camps: Cut, least_shared: float) -> bool:
    if camps.gain < LEAST_GAIN or camps.shared < least_shared:
        return False
    first = camps.first[author_starts[:-1]] > 0.5
    return min(first.sum(), (~first).sum()) >= FEWEST_IN_CAMP


def _with_cuts(tweets: Tweets, topics: Topics, cuts: list[tuple[NDArray, NDArray]]) -> Topics:
    """Add two topics for each cut, given its texts and their chances, and drop those that this empties."""
    count, texts = topics.words.shape[0], tweets.counts.shape[0]
    moved, sure, rows = np.full(texts, -1, np.int32), np.ones(texts), [topics.words]
    for number, (own, first) in enumerate(cuts):
        moved[own], sure[own] = count + 2 * number + (first <= 0.5), np.maximum(first, 1 - first)
        uses = np.stack([first > 0.5, first <= 0.5]).astype(np.float64) @ tweets.counts[own].sign()
        rows.append(csr_array(uses / np.maximum(uses.sum(axis=1, keepdims=True), 1)))
    best = np.where(moved[tweets.text] >= 0, moved[tweets.text], topics.best)
    return by_volume(Topics(csr_array(vstack(rows)), best, topics.weight * sure[tweets.text]))
