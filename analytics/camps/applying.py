"""Applying divisions that were fitted to a sample of the authors to all the others."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from analytics.camps.find import CampSettings, Rule
from analytics.compiling import kernel


@kernel
def author_odds(
    starts: NDArray, features: NDArray, author: NDArray, rows: NDArray, leanings: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Return authors × splits: the log odds that some `rows` of texts give, by features × splits `leanings`.

    The texts are in CSR layout and in order of author. An author's use of a feature counts once.
    """
    odds, user = np.zeros((author[-1] + 1, leanings.shape[1])), np.full(len(leanings), -1, np.int32)
    fresh = np.empty(len(leanings) + 1, np.uint32)
    for row in rows:
        own, count = author[row], np.uint64(0)
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            fresh[count] = features[entry]
            count += np.uint64(user[features[entry]] != own)
            user[features[entry]] = own
        for split in range(leanings.shape[1]):
            total = 0.0
            for place in range(count):
                total += leanings[fresh[place], split]
            odds[own, split] += total
    return odds


def members(rules: Sequence[Rule], odds: NDArray) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """Tell which authors meet a camp's rules, and the chance that it is theirs, given their odds in each split."""
    meets, weight = np.ones(len(odds), bool), np.ones(len(odds))
    for rule in rules:
        own = rule.sign * odds[:, rule.split]
        meets &= own >= CampSettings.least_odds
        weight *= 1 if rule.by_form else expit(own)
    return meets, weight
