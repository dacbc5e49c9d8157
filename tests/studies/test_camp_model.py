"""The mathematics of camps."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array, eye_array
from scipy.special import logit

from analytics.camps import sides
from analytics.camps.crossing import count_crossing, loyalty
from analytics.camps.find import CampSettings, Evidence, Forms, find_divisions
from analytics.camps.sides import AuthoredTexts, fit_sides

AUTHORS, TEXTS, WORDS = 120, 4, 20
LOTS = np.random.default_rng(0).permutation(AUTHORS)
"""An author's camp is their lot's remainder by the number of camps."""


def planted(camps, shared=5, seed=0):
    """Each text has `shared` words that all use, and three of its author's camp."""
    rng = np.random.default_rng(seed)
    author = np.arange(AUTHORS).repeat(TEXTS)
    holds = np.zeros((len(author), WORDS * (camps + 1)))
    for row, camp in zip(holds, LOTS[author] % camps, strict=True):
        row[rng.choice(WORDS, shared, replace=False)] = 1
        row[WORDS * (camp + 1) + rng.choice(WORDS, 3, replace=False)] = 1
    texts, zeros = AuthoredTexts(csr_array(holds), author, np.ones(holds.shape[1])), np.zeros_like(author)
    forms = np.zeros((len(author), len(Forms._fields)), np.float32)
    return Evidence(
        texts, texts.weights > 0, zeros, np.arange(len(author)), forms, zeros, csr_array(eye_array(2))
    )


def found(evidence, **settings):
    return find_divisions(evidence, [], CampSettings(**settings))


@pytest.mark.parametrize("camps", [1, 2, 3, 4])
def test_the_data_decide_the_number(camps):
    divisions = found(planted(camps))
    assert len(divisions) == (camps > 1)
    for division in divisions:
        assert len(division.author) == AUTHORS
        assert (
            len(set(zip(division.camp, LOTS[division.author] % camps, strict=True)))
            == division.camp.max() + 1
            == camps
        )


def test_authors_beyond_the_sample_are_placed():
    (division,) = found(planted(2), most_texts=201)
    assert len(division.author) == AUTHORS
    assert len(set(zip(division.camp, LOTS[division.author] % 2, strict=True))) == 2


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_authors_have_no_camps(seed):
    evidence = planted(2)
    dealt = evidence.texts.holds[np.random.default_rng(seed).permutation(AUTHORS * TEXTS)]
    assert not found(replace(evidence, texts=replace(evidence.texts, holds=dealt)))


@pytest.mark.parametrize("reason", ["language", "topic", "wording", "form", "feed", "subject"])
def test_a_plainer_reason_makes_no_camps(reason):
    evidence = planted(2, shared=0 if reason == "subject" else 5)
    side = LOTS[evidence.texts.author] % 2
    if reason in ("form", "feed"):
        evidence.forms[:, 0] = side / 2 if reason == "form" else 1
    elif reason != "subject":
        evidence = replace(evidence, **{reason: side})
    assert not found(evidence)


def test_a_step_judges_each_author_by_the_others(monkeypatch):
    rng = np.random.default_rng(0)
    holds, author, first = rng.random((24, 7)) < 0.5, np.arange(8).repeat(3), rng.random(24)
    monkeypatch.setattr(sides, "MOST_STEPS", 1)
    fitted = fit_sides(AuthoredTexts(csr_array(holds.astype(float)), author, np.ones(7)), first)
    repeats = holds.reshape(8, 3, 7).sum(axis=1)
    uses, own = repeats > 0, (holds * first[:, None]).reshape(8, 3, 7).sum(axis=1) / np.maximum(repeats, 1)
    prior = sides.PRIOR_AUTHORS * (own.sum() + 1) / (uses.sum() + 2)
    chance = (own.sum(axis=0) - own + prior) / (uses.sum(axis=0) - uses + sides.PRIOR_AUTHORS)
    odds = sides.TEMPERING * ((logit(chance) - logit(chance[uses].mean())) * uses).sum(axis=1)
    assert fitted.odds == pytest.approx(odds)


def test_loyalty_is_seldom_high_by_chance():
    rng, author = np.random.default_rng(0), np.arange(40).repeat(3)
    odds = np.where(author < 10, 5.0, -5.0)
    by_chance = np.array([loyalty(author, rng.permutation(odds)) for _ in range(300)])
    assert (by_chance > 3).mean() <= np.exp(-3)
    assert loyalty(author, odds) > 30


def test_half_the_authors_cross_when_even_sides_are_shuffled():
    author = np.arange(300).repeat(2)
    crossing = count_crossing(author, np.where(author % 2, 1.0, -1.0), np.random.default_rng(0))
    assert (crossing.returning, crossing.crossed, crossing.separation) == (200, 0, 1)
    assert crossing.expected == pytest.approx(100, abs=3)
