import numpy as np
import pytest
import statsmodels.api as sm
from scipy.sparse import csr_array
from scipy.stats import fisher_exact

from analytics.change import sequences
from analytics.change.regression import polarities, regress
from benchmarks.streams import WORDS
from topictide import TopictideError

GROUPS, SIZE = 30, 4


def period(rng, moods, texts=1500):
    """Each text holds two words of one group, and is as warm as those two are."""
    words = rng.integers(GROUPS, size=(texts, 1)) * SIZE + rng.random((texts, SIZE)).argsort(axis=1)[:, :2]
    return words, moods[words].mean(axis=1) + rng.normal(0, 0.3, texts)


def fitted(rng, moods):
    measured = []
    for own in moods:
        words, scores = period(rng, own)
        holds = csr_array((np.ones(words.size), words.ravel(), np.arange(0, words.size + 1, 2)))
        measured.append(polarities(holds, scores, np.ones(len(scores))))
    return regress(*np.stack(measured, axis=1))


def test_a_planted_effect_is_recovered_as_statsmodels_has_it():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(30, 60)), np.zeros((30, 60))
    for at in range(1, 30):
        y[at] = (
            0.3 * y[at - 1]
            + 0.5 * x[at]
            + 0.2 * x[at - 1]
            + np.sin(at)
            + np.arange(60) / 30
            + rng.normal(0, 0.3, 60)
        )
    fit = regress(y, x)
    assert fit.estimate == pytest.approx([0.3, 0.5, 0.2], abs=0.04)
    at, word = np.divmod(np.arange(29 * 60), 60)
    design = np.column_stack(
        [y[:-1].ravel(), x[1:].ravel(), x[:-1].ravel(), np.eye(29)[at, 1:], np.eye(60)[word]]
    )
    dense = sm.OLS(y[1:].ravel(), design).fit(cov_type="cluster", cov_kwds={"groups": word})
    assert fit.estimate == pytest.approx(dense.params[:3])
    # statsmodels also counts the word effects in its small-sample correction.
    assert fit.error == pytest.approx(dense.bse[:3], rel=0.03)


def test_shared_texts_and_lasting_likeness_are_no_effect():
    rng = np.random.default_rng(0)
    fits = [fitted(rng, [np.repeat(rng.normal(0, 0.3, GROUPS), SIZE)] * 10) for _ in range(40)]
    assert np.mean([fit.p[1:] < 0.05 for fit in fits]) <= 0.1
    assert np.abs(np.mean([fit.estimate[1:] for fit in fits], axis=0)).max() < 0.03


@pytest.mark.parametrize("swing", [0, 0.4])
def test_the_regression_from_tweets(ingested, swing):
    rng, slots = np.random.default_rng(1), []
    for _ in range(6):
        words, scores = period(rng, np.repeat(rng.normal(0, swing, GROUPS), SIZE), 1200)
        rare = rng.choice(WORDS[200:], len(words))
        slots.append(
            [
                f"{' '.join(WORDS[own])} {one} {'good' if score > 0 else 'bad'}"
                for own, one, score in zip(words, rare, scores, strict=True)
            ]
        )
    now = ingested(slots).regression().row(1, named=True)
    assert now["low"] > 0.5 if swing else now["low"] < 0 < now["high"]


def test_fishers_test():
    assert sequences._fisher(4, 6, 7, 30) == pytest.approx(fisher_exact([[4, 2], [3, 21]], "greater").pvalue)


def test_noise_gives_no_trusted_rule_and_a_planted_pair_does():
    rng = np.random.default_rng(0)
    noise = [sequences.rules(rng.random((60, 40)) < 0.1, rng.integers(3, size=60)) for _ in range(20)]
    assert sum(found[0].q <= sequences.TRUSTED for found in noise) <= 2
    moved = rng.random((200, 10)) < 0.3
    states = np.pad(moved[:-2, 3] & moved[1:-1, 7], (2, 0)).astype(int)
    assert (sequences.rules(moved, states)[0].moves, sequences.rules(moved, states)[0].state) == ((3, 7), 1)


def test_a_warning_sign_beats_no_change(ingested):
    rng = np.random.default_rng(0)
    signs = np.cumsum(rng.integers(4, 7, 10))
    slots = [
        [
            f"plant {'leak' * (at in signs)} {'awful' if at - 1 in signs else 'great'} {own}"
            for own in rng.choice(WORDS, 20)
        ]
        for at in range(signs[-1] + 1)
    ]
    workspace = ingested(slots)
    found = workspace.sequences("plant")
    assert ("leak rises", "negative") in found["sequences"].filter("trusted").select(
        "sequence", "next_state"
    ).rows()
    ours, unchanged, _ = found["forecast"].rows(named=True)
    assert (ours["state"], ours["next_state"]) == ("positive", "negative")
    assert ours["accuracy"] > unchanged["accuracy"] + 0.1
    with pytest.raises(TopictideError, match="back-test needs"):
        workspace.sequences("leak")
