"""Whether authors keep to one of two topics, against what shuffling them would give.

Most people post once in a slot, so any two topics have different authors. Only an author who takes a side
twice tells anything: twice in the slot, or once in it and once before.
"""

from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.rivals.camps import take_rows, word_leanings

DECIDED = 2.0
"""The log odds from which some texts are taken to be on one side."""
REPEATED = 0.65
"""The cosine, beyond that with other authors' texts, from which an author's texts merely repeat each other."""
MOST_AUTHORS = 1000


@dataclass(frozen=True)
class Posts:
    """Texts with their authors. An author has a text once, however often they posted it."""

    text: NDArray[np.int32]
    author: NDArray[np.int32]


@dataclass(frozen=True)
class Crossing:
    returning: int
    crossed: int
    """Returning authors who took both sides."""
    expected: float
    variance: float
    """The mean and variance of `crossed` over all shuffles of the authors."""
    repeating: int = 0
    """Authors who are left out because they said the same thing again."""

    @classmethod
    def of(cls, one: NDArray[np.bool_], other: NDArray[np.bool_], repeating: int = 0) -> "Crossing":
        """Compare each author's two sides. Shuffled, those who take the first twice are hypergeometric."""
        count, first, second = len(one), int(one.sum()), int(other.sum())
        if count < 2:
            return cls(0, 0, 0.0, 0.0, repeating)
        spread = first * second * (count - first) * (count - second) / (count**2 * (count - 1))
        expected = first + second - 2 * first * second / count
        return cls(count, int((one != other).sum()), expected, 4 * spread, repeating)

    def __add__(self, other: "Crossing") -> "Crossing":
        return Crossing(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))


def count_crossing(counts: csr_array, now: Posts, first: NDArray[np.bool_], before: Posts) -> Crossing:
    """Count who crosses between two topics, given their posts, which are the `first` one's, and earlier posts.

    A method may have put a text in a topic because of its author. So a text's side is read here from its
    words alone, as the other authors use them.
    """
    size = max(now.author.max(), before.author.max(initial=0)) + 1
    posted = np.bincount(now.author, minlength=size)
    back = (posted > 1) | ((posted > 0) & (np.bincount(before.author, minlength=size) > 0))
    if not back.any():
        return Crossing(0, 0, 0.0, 0.0)
    authors = np.flatnonzero(back)[:: 1 + back.sum() // MOST_AUTHORS]
    number = np.full(size, -1)
    number[authors] = np.arange(len(authors))

    # A much-copied text counts for more than one, so that its retweeters can be placed.
    weight = 1 / np.sqrt(np.bincount(now.text)[now.text])
    held = _entries(counts, now.text)
    totals = [np.bincount(held[1], (weight * side)[held[0]], counts.shape[1]) for side in (first, ~first)]

    # Each author's texts fall in three parts: the odd and the even ones of the slot, and the earlier ones.
    order = np.argsort(now.author, kind="stable")
    part = np.full(len(now.text) + len(before.text), 2)
    part[order] = (np.arange(len(order)) - now.author[order].searchsorted(now.author[order])) % 2
    owner = number[np.concatenate([now.author, before.author])]
    kept = np.flatnonzero(owner >= 0)
    post, word = _entries(counts, np.concatenate([now.text, before.text])[kept])
    post = kept[post]
    cells, cell = np.unique(owner[post] * counts.shape[1] + word, return_inverse=True)
    author, word = np.divmod(cells, counts.shape[1])
    others = [
        np.maximum(total[word] - np.bincount(cell, np.pad(weight * side, (0, len(before.text)))[post]), 0)
        for total, side in zip(totals, (first, ~first), strict=True)
    ]
    leanings = word_leanings(others[0], others[1], totals[0].sum() / (totals[0].sum() + totals[1].sum()))
    odd, even, earlier = (np.bincount(cell, part[post] == own) > 0 for own in range(3))

    def lean(used: NDArray[np.bool_]) -> NDArray:
        return np.bincount(author, leanings * used, len(authors))

    def compare(one: NDArray, other: NDArray, leaning: NDArray) -> Crossing:
        sums = [np.bincount(author, used, len(authors)) for used in (one & other, one, other)]
        usual = np.bincount(word, other)[word] / max(np.count_nonzero(sums[2]), 1)
        chance, most = np.bincount(author, one * usual, len(authors)), np.sqrt(sums[1] * sums[2])
        repeats = sums[0] > np.maximum(REPEATED * most, chance + REPEATED * (most - chance))
        clear = (np.minimum(abs(leaning), abs(again := lean(other))) >= DECIDED) & ~repeats
        return Crossing.of(leaning[clear] > 0, again[clear] > 0, int(repeats.sum()))

    # Earlier slots had no say in this one's topics, so against them the topics themselves give the side.
    votes = np.bincount(now.author, 2.0 * first - 1)[authors]
    return compare(odd, even, lean(odd)) + compare(odd | even, earlier, DECIDED * votes)


def _entries(counts: csr_array, texts: NDArray) -> tuple[NDArray, NDArray]:
    """Return the place in `texts`, and the word, of each word that each of them holds."""
    starts, words = take_rows(counts, texts)
    return np.arange(len(texts)).repeat(np.diff(starts)), words
