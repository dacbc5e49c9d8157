"""Which moves of neighbours come before a change of state, and what they forecast."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from analytics.arrays import Flags, Floats, Integers
from analytics.change.bayes import likeliest_class

MOVE = 2.5
"""A neighbour rises or falls when its share of mentions moves by this many standard errors."""
FEWEST_HITS = 2
TRUSTED = 0.1
"""A rule is used in a forecast if its false discovery rate is at most this."""
WARM_UP = 8
BACK_TEST = 100


@dataclass(frozen=True)
class Rule:
    moves: tuple[int, ...]
    """Columns of `moves`, in consecutive periods."""
    state: int
    hits: int
    cases: int
    """The periods in which the moves ended while the state was another."""
    base_rate: float
    q: float


def moves(counts: Floats, mentions: Floats) -> Flags:
    """From periods × words, mark each rise, and in as many more columns each fall, since the period before."""
    angles = 2 * np.arcsin(np.sqrt((counts / mentions[:, None]).clip(0, 1)))
    steps = np.diff(angles, axis=0) / np.sqrt(1 / mentions[1:] + 1 / mentions[:-1])[:, None]
    return np.pad(np.hstack([steps > MOVE, steps < -MOVE]), ((1, 0), (0, 0)))


def rules(moved: Flags, states: Integers) -> list[Rule]:
    """Test each move, and each pair in a row, against each state's arrival in the next period. Best first.

    The test is Fisher's. Moves and pairs are corrected apart, by Benjamini and Hochberg, over all that occur.
    """
    now, before = moved[:-1].astype(float), np.pad(moved[:-2], ((1, 0), (0, 0))).astype(float)
    found = []
    for pairs in (False, True):
        tests, tried = [], 0
        for state in np.unique(states).tolist():
            could = states[:-1] != state
            did = could & (states[1:] == state)
            hits, cases = (
                before[rows].T @ now[rows] if pairs else now[rows].sum(axis=0) for rows in (did, could)
            )
            tried += np.count_nonzero(cases >= FEWEST_HITS) * did.any()
            for where in np.argwhere(hits >= FEWEST_HITS).tolist():
                hit, case = int(hits[*where]), int(cases[*where])
                p = _fisher(hit, case, int(did.sum()), int(could.sum()))
                tests.append((p, tuple(where), state, hit, case, float(did.sum() / could.sum())))
        tests.sort()
        rates = np.array([test[0] for test in tests]) * 2 * tried / np.arange(1, len(tests) + 1)
        rates = np.minimum.accumulate(rates[::-1])[::-1].clip(max=1)
        found += [(q, test[0], Rule(*test[1:], q)) for test, q in zip(tests, rates.tolist(), strict=True)]
    return [
        rule for *_, rule in sorted(found, key=lambda one: one[:2]) if rule.hits > rule.cases * rule.base_rate
    ]


def _fisher(hits: int, cases: int, arrivals: int, periods: int) -> float:
    """Return the hypergeometric tail P(X ≥ hits)."""

    def log_choose(n: int, k: int | Integers) -> Floats:
        return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)

    more = np.arange(hits, min(cases, arrivals) + 1)
    logs = log_choose(arrivals, more) + log_choose(periods - arrivals, cases - more)
    return float(np.exp(logs - log_choose(periods, cases)).sum())


def forecasts(moved: Flags, shares: Floats, states: Integers) -> tuple[int, int, int]:
    """Forecast the next state: by the best trusted rule that applies, as no change, and by Naive Bayes."""
    applying = (
        rule.state
        for rule in rules(moved, states)
        if rule.q <= TRUSTED
        and 2 * rule.hits > rule.cases
        and all(moved[-1 - back, move] for back, move in enumerate(reversed(rule.moves)))
    )
    return (
        next(applying, int(states[-1])),
        int(states[-1]),
        likeliest_class(shares[:-1], states[1:], shares[-1]),
    )


def back_test(moved: Flags, shares: Floats, states: Integers) -> Flags:
    """Forecast each of the last periods from those before it. Return periods × methods: which were right."""
    tested = range(max(WARM_UP, len(states) - BACK_TEST), len(states))
    return np.array([np.equal(forecasts(moved[:at], shares[:at], states[:at]), states[at]) for at in tested])
