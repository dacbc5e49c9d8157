"""A model of texts on one subject that come from two camps.

Each author belongs to a camp and seldom strays. Most words are used alike by both camps, and a few, the
markers, mostly by one. The model is fitted by variational Bayes, so its score is a lower bound on the log
Bayes factor against a single camp, and searching for a cut cannot inflate it.

Texts come with each author's together, and words numbered from the most used. `author_starts` holds each author's
first text, and then the number of texts.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analytics.compiling import kernel
from analytics.rows import SparseRows

# A spike-and-slab prior: the shifts that a word can give to the log odds of the first camp, and their probabilities.
TILTS = np.array([0.0, 4.0, -4.0, 1.2, -1.2])
TILT_PRIOR = np.array([0.86, 0.06, 0.06, 0.01, 0.01])
PRIOR_WORDS = 10.0
"""The weight of that prior, in pseudo-counts of words."""
STRAY = 0.02
"""The chance that an author's text is in the other camp's words."""
FEWEST_USES = 3
MOST_STEPS = 20
TOLERANCE = 0.01
LOOK_AHEAD = 4
"""A fit is given up when this many more steps like its last would not lift it above a single camp."""
SEED_WORDS = 80
POWER_STEPS = 40


@dataclass(frozen=True)
class Cut:
    first: NDArray[np.float64]
    """Each text's chance of being in the first camp."""
    gain: float
    """In nats, over a single camp."""
    shared: float
    """The share of a camp's words that are not its markers, in whichever camp has less. Rare words are left out."""
    marked: float
    """The share of a camp's words that are its markers, in whichever camp has less."""


def seed_cut(texts: SparseRows, author_starts: NDArray[np.int64], *, by_authors: bool) -> NDArray[np.float64]:
    """Cut the texts by the leading eigenvector of how much more than by chance their main words go together.

    With `by_authors`, words go together only across different texts of one author. Set phrases then count
    for nothing.
    """
    first = np.empty(len(texts))
    _seed(texts.starts, texts.columns, author_starts, by_authors, first, *_tables())
    return first


def _tables() -> tuple[NDArray, NDArray]:
    return np.zeros((SEED_WORDS, SEED_WORDS), np.float32), np.zeros((3, SEED_WORDS), np.float32)


def fit_cut(texts: SparseRows, author_starts: NDArray[np.int64], start: NDArray[np.float64]) -> Cut:
    """Fit the model, from each text's chance of being in the first camp."""
    first, uses = start.copy(), np.bincount(texts.columns).astype(np.float64)
    scratch = np.empty((2, len(uses))), np.empty((5, len(TILTS))), np.empty(len(first))
    gain, one, two = _fit(texts.starts, texts.columns, author_starts, uses, first, *scratch)
    return Cut(first, gain, 1 - max(one, two), min(one, two))


@kernel(fastmath=True, error_model="numpy")
def _seed(
    starts: NDArray,
    words: NDArray,
    author_starts: NDArray,
    by_authors: bool,
    first: NDArray,
    together: NDArray,
    vectors: NDArray,
) -> None:
    size, totals, vector, product = len(together), vectors[0], vectors[1], vectors[2]
    for author in range(len(author_starts) - 1):
        end = starts[author_starts[author + 1]]
        for text in range(author_starts[author], author_starts[author + 1]):
            for entry in range(starts[text], starts[text + 1]):
                if words[entry] < size:
                    for later in range(starts[text + 1] if by_authors else entry + 1, end):
                        if words[later] < size:
                            together[words[entry], words[later]] += 1
                            together[words[later], words[entry]] += 1
    total = 1e-9
    for word in range(size):
        for other in range(size):
            totals[word] += together[word, other]
        total += totals[word]
        totals[word] = np.sqrt(totals[word] + 1e-9)
        vector[word] = np.sin(word * word + 1.0)
    squares = 0.0
    for word in range(size):
        for other in range(size):
            root = totals[word] * totals[other] / np.sqrt(total)
            # An author who repeats a word says nothing about which words go together.
            together[word, other] = (together[word, other] - root * root) / (root + 0.3) * (word != other)
            squares += together[word, other] ** 2
    # The shift lets the largest eigenvalue win over the most negative.
    shift = np.float32(1.5 * np.sqrt(squares / size))
    for _ in range(POWER_STEPS):
        length = 1e-18
        for word in range(size):
            value = shift * vector[word]
            for other in range(size):
                value += together[word, other] * vector[other]
            product[word] = value
            length += value * value
        for word in range(size):
            vector[word] = product[word] / np.sqrt(length)
    for author in range(len(author_starts) - 1):
        lean = 0.0
        for entry in range(starts[author_starts[author]], starts[author_starts[author + 1]]):
            if words[entry] < size:
                lean += vector[words[entry]] / (totals[words[entry]] + 1)
        for text in range(author_starts[author], author_starts[author + 1]):
            first[text] = 0.95 if lean > 0 else 0.05


@kernel(fastmath=True, error_model="numpy")
def _fit(
    starts: NDArray,
    words: NDArray,
    author_starts: NDArray,
    uses: NDArray,
    first: NDArray,
    per_word: NDArray,
    per_tilt: NDArray,
    odds: NDArray,
) -> tuple[float, float, float]:
    """Update `first` until the bound settles. Return the bound, and each camp's share of markers."""
    held, leanings = per_word[0], per_word[1]
    lift_one, lift_two, weights = per_tilt[0], per_tilt[1], per_tilt[2]
    tilt_prior, tilt_counts = per_tilt[3], per_tilt[4]
    tokens, gain, markers = len(words), -1e18, (0.0, 0.0)
    for tilt in range(len(TILTS)):
        tilt_counts[tilt] = 0
    for _ in range(MOST_STEPS):
        for word in range(len(uses)):
            held[word] = 0
        size, mass = 1.0, 1.0
        for text in range(len(first)):
            size += first[text]
            for entry in range(starts[text], starts[text + 1]):
                held[words[entry]] += first[text]
                mass += first[text]
        prior, share = size / (len(first) + 2), mass / (tokens + 2)
        # How many words are markers is learned too, at the price of its distance from the prior.
        bound, seen = 0.0, PRIOR_WORDS
        for tilt in range(len(TILTS)):
            seen += tilt_counts[tilt]
        for tilt in range(len(TILTS)):
            tilt_prior[tilt] = (tilt_counts[tilt] + PRIOR_WORDS * TILT_PRIOR[tilt]) / seen
            tilt_counts[tilt] = 0
            bound += PRIOR_WORDS * TILT_PRIOR[tilt] * np.log(tilt_prior[tilt] / TILT_PRIOR[tilt])
            lift_two[tilt] = -np.log(share * np.exp(TILTS[tilt]) + 1 - share)
            lift_one[tilt] = lift_two[tilt] + TILTS[tilt]

        # The bound is summed with the second camp as the baseline of every text.
        drift, marked_one, marked_two, judged_one, judged_two = 0.0, 0.0, 0.0, 1.0, 1.0
        for word in range(len(uses)):
            leanings[word] = 0
            if uses[word] < FEWEST_USES:
                continue
            highest, total = 0.0, 0.0
            for tilt in range(len(TILTS)):
                weights[tilt] = held[word] * TILTS[tilt] + uses[word] * lift_two[tilt]
                highest = max(highest, weights[tilt])
            for tilt in range(len(TILTS)):
                weights[tilt] = tilt_prior[tilt] * np.exp(weights[tilt] - highest)
                total += weights[tilt]
            for tilt in range(len(TILTS)):
                tilt_counts[tilt] += weights[tilt] / total
                leanings[word] += weights[tilt] / total * TILTS[tilt]
                drift += uses[word] * weights[tilt] / total * (np.exp(lift_one[tilt]) - 1) / tokens
            bound += highest + np.log(total) - held[word] * leanings[word]
            judged_one += held[word]
            judged_two += uses[word] - held[word]
            marked_one += held[word] * (weights[1] + weights[3] / 2) / total
            marked_two += (uses[word] - held[word]) * (weights[2] + weights[4] / 2) / total
        # Each camp's words must sum to 1, so lacking the other's markers is evidence too.
        norm_one, norm_two = np.log1p(drift), np.log1p(-drift * share / (1 - share))
        bound -= tokens * norm_two

        for author in range(len(author_starts) - 1):
            one, two = np.log(prior), np.log(1 - prior)
            for text in range(author_starts[author], author_starts[author + 1]):
                lean = (norm_two - norm_one) * (starts[text + 1] - starts[text])
                for entry in range(starts[text], starts[text + 1]):
                    lean += leanings[words[entry]]
                odds[text] = np.exp(min(max(lean, -40.0), 40.0))
                bound += max(lean - 40.0, 0.0)
                one += np.log((1 - STRAY) * odds[text] + STRAY)
                two += np.log(STRAY * odds[text] + 1 - STRAY)
            both = max(one, two) + np.log1p(np.exp(-abs(one - two)))
            loyal = np.exp(one - both)
            bound += both
            for text in range(author_starts[author], author_starts[author + 1]):
                staying, straying = (1 - STRAY) * odds[text], STRAY * odds[text]
                first[text] = loyal * staying / (staying + STRAY)
                first[text] += (1 - loyal) * straying / (straying + 1 - STRAY)
        rise = bound - gain
        gain, markers = bound, (marked_one / judged_one, marked_two / judged_two)
        if rise < TOLERANCE * (10 + abs(bound)) or bound + LOOK_AHEAD * rise < 0:
            break
    return gain, markers[0], markers[1]
