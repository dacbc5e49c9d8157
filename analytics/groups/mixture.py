"""One group per text: a mixture of multinomials in which informative words count for more."""

import numpy as np
from numpy.typing import NDArray

from analytics.compiling import kernel
from analytics.groups.settings import GroupSettings
from analytics.rows import SparseRows, best_of, renumber

# The size of a group with no texts, so that a text which fits nowhere can start it again.
EMPTY = 0.1
# In nats. No word is taken to carry less.
LEAST_INFORMATION = 0.1
SWEEPS = 2


def word_priors(texts: SparseRows, settings: GroupSettings) -> NDArray[np.float32]:
    """Return the Dirichlet prior β of every group's words."""
    skewed = texts.frequencies**settings.prior_exponent
    return (settings.prior * skewed / skewed.mean()).astype(np.float32)


def information_weights(
    texts: SparseRows, groups: NDArray[np.int64], settings: GroupSettings
) -> NDArray[np.float32]:
    """Return each word's weight g, which grows with its information about the group. Entries average 1.

    The information is the mean of ln[p(group | word) / p(group)] over the texts with the word, each left
    out of its own estimate. A place name then outweighs the words that all disasters share.
    """
    own, group = texts.entry_weights, groups[texts.rows]
    chance = (np.bincount(group, own) / own.sum())[group]
    together = np.maximum(texts.sum_by_group(own, groups)[texts.columns, group] - own, 0)
    lift = (together / chance + 1) / (texts.frequencies[texts.columns] - own + 1)
    information = np.bincount(texts.columns, own * np.log(lift), texts.width) / texts.frequencies
    weights = np.maximum(information, LEAST_INFORMATION) ** settings.information_exponent
    return (weights * texts.frequencies.sum() / (weights * texts.frequencies).sum()).astype(np.float32)


def refit_mixture(
    texts: SparseRows, groups: NDArray[np.int64], settings: GroupSettings, rng: np.random.Generator
) -> NDArray[np.int64]:
    """Weigh the words by the groups as they are, and fit the mixture with those weights."""
    return fit_mixture(texts, groups, information_weights(texts, groups, settings), SWEEPS, settings, rng)


def fit_mixture(
    texts: SparseRows,
    groups: NDArray[np.int64],
    word_weights: NDArray[np.float32],
    sweeps: int,
    settings: GroupSettings,
    rng: np.random.Generator,
) -> NDArray[np.int64]:
    """Move each text in turn to the group whose other texts predict it best. Needless groups empty out.

    A group of m texts scores ln m + Σ_w g_w ln[(n_w + β_w) / Σ_v g_v (n_v + β_v)], where w runs over the
    text's words, g is `word_weights`, n counts the group's words and β is the prior.
    """
    groups, priors = groups.copy(), word_priors(texts, settings)
    lengths = texts.sum_by_row(word_weights[texts.columns])
    sizes = np.bincount(groups, texts.weights)
    totals = np.bincount(groups, texts.weights * lengths) + (word_weights * priors).sum() + lengths.mean() / 2
    cells = texts.columns, groups[texts.rows]
    logs = texts.sum_by_group(texts.entry_weights / priors[texts.columns], groups)
    logs[cells] = np.log1p(logs[cells])
    for _ in range(sweeps):
        order = rng.permutation(len(texts))
        text_arrays = texts.starts, texts.columns, texts.weights, lengths
        if not _sweep(*text_arrays, word_weights, priors, order, groups, sizes, totals, logs):
            break
    return renumber(groups)


@kernel(fastmath=True, error_model="numpy")
def _sweep(
    starts: NDArray,
    words: NDArray,
    weights: NDArray,
    lengths: NDArray,
    word_weights: NDArray,
    priors: NDArray,
    order: NDArray,
    groups: NDArray,
    sizes: NDArray,
    totals: NDArray,
    logs: NDArray,
) -> int:
    """Return how many texts moved.

    `logs` holds ln(1 + n/β); a second table for n would double the cache misses.
    """
    count, moved = len(sizes), 0
    scores, log_sizes, log_totals = np.empty((3, count), np.float32)
    for k in range(count):
        log_sizes[k], log_totals[k] = np.log(sizes[k] + EMPTY), np.log(totals[k])
    for text in order:
        old, weight, length = groups[text], weights[text], np.float32(lengths[text])
        for k in range(count):
            scores[k] = log_sizes[k] - length * log_totals[k]
        for entry in range(starts[text], starts[text + 1]):
            word = words[entry]
            g = word_weights[word]
            for k in range(count):
                scores[k] += g * logs[word, k]
        staying = np.log(sizes[old] - weight + EMPTY) - length * np.log(totals[old] - weight * length)
        for entry in range(starts[text], starts[text + 1]):
            word = words[entry]
            staying += word_weights[word] * _shifted(logs[word, old], -weight / priors[word])
        scores[old] = staying
        new = best_of(scores, old)
        if new == old:
            continue
        groups[text], moved = new, moved + 1
        for k, change in ((old, -weight), (new, weight)):
            sizes[k] += change
            totals[k] += change * length
            log_sizes[k], log_totals[k] = np.log(sizes[k] + EMPTY), np.log(totals[k])
            for entry in range(starts[text], starts[text + 1]):
                word = words[entry]
                logs[word, k] = _shifted(logs[word, k], change / priors[word])
    return moved


@kernel(fastmath=True)
def _shifted(log: np.float32, change: np.float32) -> np.float32:
    """Return ln(1 + x + change) from ln(1 + x)."""
    return np.log(max(np.exp(log) + change, np.float32(1)))
