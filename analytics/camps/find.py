"""Finding camps: divisions of authors that hold on unseen authors and have no plainer reason."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit

from analytics.camps.crossing import Crossing, count_crossing, loyalty
from analytics.camps.sides import AuthoredTexts, fit_sides, held_out_odds

Rows = NDArray[np.intp]
"""Some texts, in order."""


class Forms(NamedTuple):
    """Measures of a text's form, from 0 to 1: whether it is or has each thing, and its share of function words."""

    link: float = 1.0
    retweet: float = 1.0
    hashtag: float = 1.0
    number: float = 1.0
    function_words: float = 1.0


class Measures(Protocol):
    def __getitem__(self, rows: Rows, /) -> NDArray[np.float32]: ...


@dataclass(frozen=True)
class CampSettings:
    fewest_authors: int = 12
    """In a camp. Fewer are some friends or some bots."""
    most_texts: int = 20_000
    """A division is fitted to the first authors, up to this many texts, and then applied to the others."""
    least_part: float = 0.15
    """A language, or a side of a split by form, is searched if it has this share of the texts."""
    least_loyalty: float = 7.0
    """In nats. Chance reaches this less than once in a thousand tries."""
    least_separation: float = 0.3
    least_hidden_separation: float = 0.6
    """Among the authors who are left after a split by form. What remains of form can part them a little."""
    least_subject_separation: float = 0.75
    subject_slack: float = 0.4
    """Within one subject, separation must also reach 1 − this × the sides' word overlap².

    There are many subjects to search, so authors may cross only as far as shared words make them hard to place.
    """
    slack: float = math.inf
    """The slack in force, which `for_subjects` sets."""
    least_mixing: float = 0.35
    least_word_overlap: float = 0.3
    form_gaps: Forms = Forms(link=0.3, retweet=0.35, hashtag=0.3, number=0.25, function_words=0.09)  # noqa: RUF009
    """Sides whose means differ by more write different kinds of text."""
    feed_forms: Forms = Forms(link=0.95, number=0.5)  # noqa: RUF009
    """A side with a higher mean is a feed of headlines, scores or prices."""
    least_distinct: float = 0.2
    """The share of a camp's texts that are not copies of one another."""
    least_odds: float = 0.7
    """An author with smaller log odds, about two to one, is in no camp."""
    seed: int = 0

    def for_subjects(self) -> "CampSettings":
        return replace(
            self,
            least_separation=self.least_subject_separation,
            slack=self.subject_slack,
            most_texts=self.most_texts // 4,
        )


@dataclass(frozen=True)
class Evidence:
    """The distinct texts of each author, with the authors in random order. The arrays describe the texts."""

    texts: AuthoredTexts
    is_word: NDArray[np.bool_]
    """Which features are words."""
    language: NDArray[np.int64]
    """The main language of the text's author."""
    wording: NDArray[np.int64]
    """The same number for copies."""
    forms: Measures
    """Texts × the fields of `Forms`."""
    topic: NDArray[np.int64]
    alike: csr_array
    """Topics × topics, 1 for a topic with itself and with those on the same subject."""
    background: NDArray[np.float64] | float = 0.0
    """The share of texts outside the subject in hand that hold each feature."""


class Rule(NamedTuple):
    """A camp's members are on one side of a split, by its place in `Division.leanings`."""

    split: int
    sign: int
    by_form: bool


@dataclass(frozen=True)
class Division:
    """Camps that keep apart from each other."""

    scope: int
    """The subject in which they were found, or −1 for the whole corpus."""
    crossing: Crossing
    author: NDArray[np.int64]
    camp: NDArray[np.int64]
    weight: NDArray[np.float64]
    """Each member's camp, and the model's chance that it is the right one."""
    language: int
    leanings: list[NDArray[np.float64]]
    rules: list[list[Rule]]
    """What each feature adds to an author's log odds in each split, and the sides that make each camp."""


@dataclass(frozen=True, eq=False)
class _Split:
    sides: tuple[Rows, Rows]
    """The texts of the authors who are clearly on each side."""
    weight: NDArray[np.float64]
    """By author."""
    leanings: NDArray[np.float64]
    word_overlap: float
    by_form: bool = False
    crossing: Crossing = Crossing(0, 0, 0.0, 0.0)  # noqa: RUF009  It is frozen.


_Path = tuple[tuple[_Split, int], ...]
"""The splits that lead to some texts, each with the side taken."""


def find_divisions(evidence: Evidence, subjects: Sequence[Rows], settings: CampSettings) -> list[Division]:
    """Search the whole corpus and then each subject, a language at a time. An author joins one camp at most."""
    author, found = evidence.texts.author, []
    free = np.ones(author[-1] + 1, bool)
    totals = evidence.texts.holds.sum(axis=0)
    for scope, texts in enumerate([np.arange(len(author)), *subjects], start=-1):
        own = settings if scope < 0 else settings.for_subjects()
        fewest, rows = own.least_part * len(texts), texts[free[author[texts]]]
        elsewhere = totals - evidence.texts.holds[texts].sum(axis=0)
        within = replace(evidence, background=elsewhere / max(len(author) - len(texts), 1))
        for language in np.unique(evidence.language[rows]):
            spoken = rows[evidence.language[rows] == language]
            for split, path in _camp_splits(within, spoken, own, fewest, again=scope < 0):
                camps = list(_subdivide(within, split, path, own))
                found.append(_division(scope, int(language), split.crossing, author, camps))
                free[found[-1].author] = False
    return found


def _division(
    scope: int, language: int, crossing: Crossing, author: NDArray[np.int64], camps: list[_Path]
) -> Division:
    members = [np.unique(author[split.sides[side]]) for *_, (split, side) in camps]
    weights = [
        np.prod([split.weight[own] for split, _ in path if not split.by_form], axis=0)
        for path, own in zip(camps, members, strict=True)
    ]
    splits = list(dict.fromkeys(split for path in camps for split, _ in path))
    return Division(
        scope,
        crossing,
        np.concatenate(members),
        np.arange(len(camps)).repeat(list(map(len, members))),
        np.concatenate(weights),
        language,
        [split.leanings for split in splits],
        [[Rule(splits.index(split), 1 - 2 * side, split.by_form) for split, side in path] for path in camps],
    )


def _camp_splits(
    evidence: Evidence, rows: Rows, settings: CampSettings, fewest: float, *, again: bool
) -> Iterator[tuple[_Split, _Path]]:
    """A split by form, such as feeds against people, can hide camps. With `again`, each side is then searched."""
    split = _split(evidence, rows, settings) if len(rows) >= fewest else None
    if split and not split.by_form:
        yield split, ()
    elif split and again:
        strict = replace(settings, least_separation=settings.least_hidden_separation)
        for side, texts in enumerate(split.sides):
            for inner, _ in _camp_splits(evidence, texts, strict, fewest, again=False):
                yield inner, ((split, side),)


def _subdivide(evidence: Evidence, split: _Split, path: _Path, settings: CampSettings) -> Iterator[_Path]:
    """Yield the path to each camp. A side is two camps if they differ as much as the sides."""
    strict = replace(
        settings, least_separation=max(settings.least_separation, 0.9 * split.crossing.separation)
    )
    for side, texts in enumerate(split.sides):
        inner = _split(evidence, texts, strict)
        if inner and not inner.by_form and inner.word_overlap <= split.word_overlap:
            yield from _subdivide(evidence, inner, (*path, (split, side)), strict)
        else:
            yield (*path, (split, side))


def _split(evidence: Evidence, rows: Rows, settings: CampSettings) -> _Split | None:
    """Divide the authors of some texts in two, unless they differ in subject or do not keep to their sides."""
    author = evidence.texts.author
    sample = rows[: settings.most_texts]
    fitted, written = np.unique(author[sample], return_counts=True)
    if len(fitted) < 2 * settings.fewest_authors or (written > 1).sum() < settings.fewest_authors:
        return None
    texts, rng = evidence.texts.take(sample), np.random.default_rng(settings.seed)
    fit = fit_sides(texts, rng.random(len(fitted))[texts.author])
    odds = np.zeros(author[-1] + 1)
    odds[fitted] = fit.odds

    def sides(among: Rows) -> tuple[Rows, Rows]:
        return among[odds[author[among]] >= settings.least_odds], among[
            odds[author[among]] <= -settings.least_odds
        ]

    one, two = sides(sample)
    if min(len(np.unique(author[side])) for side in (one, two)) < settings.fewest_authors:
        return None
    overlap = _word_overlap(evidence, one, two)
    if overlap < settings.least_word_overlap or _mixing(evidence, one, two) < settings.least_mixing:
        return None
    by_form = _differ_in_form(evidence, one, two, settings)
    crossing = _Split.crossing
    if not by_form:
        unseen = held_out_odds(texts, fit)
        if loyalty(texts.author, unseen) < settings.least_loyalty:
            return None
        crossing = count_crossing(texts.author, unseen, rng)
        if crossing.separation < max(settings.least_separation, 1 - settings.slack * overlap**2):
            return None
    if len(others := rows[~np.isin(author[rows], fitted)]):
        odds[np.unique(author[others])] = evidence.texts.take(others).odds(fit.leanings)
    return _Split(sides(rows), expit(abs(odds)), fit.leanings, overlap, by_form, crossing)


def _by_author(evidence: Evidence, rows: Rows) -> NDArray[np.float64]:
    """Weights for some texts that sum to 1, and give each of their authors the same."""
    author = evidence.texts.author[rows]
    weights = 1 / np.bincount(author)[author]
    return weights / weights.sum()


def _word_overlap(evidence: Evidence, one: Rows, two: Rows) -> float:
    """The cosine between two sides' word frequencies, beyond the background. A search term is then no subject."""
    p, q = (
        np.maximum(_by_author(evidence, side) @ evidence.texts.holds[side] - evidence.background, 0)[
            evidence.is_word
        ]
        for side in (one, two)
    )
    return float(p @ q / (np.sqrt((p @ p) * (q @ q)) + 1e-12))


def _mixing(evidence: Evidence, one: Rows, two: Rows) -> float:
    """How far two sides post in the same or alike topics, as a share of how far two random halves do."""

    def overlap(*sides: Rows) -> float:
        p, q = (
            np.bincount(evidence.topic[side], minlength=evidence.alike.shape[0]) / len(side) for side in sides
        )
        near_p, near_q = evidence.alike @ p, evidence.alike @ q
        return float(((p + q) * np.minimum(near_p, near_q) / (near_p + near_q + 1e-12)).sum())

    both = np.concatenate([one, two])
    odd = np.unique(evidence.texts.author[both], return_inverse=True)[1] % 2 == 1
    return overlap(one, two) / max(overlap(both[odd], both[~odd]), 1e-12)


def _differ_in_form(evidence: Evidence, one: Rows, two: Rows, settings: CampSettings) -> bool:
    """Whether a side is a feed, or mostly copies, or writes another kind of text than the other."""
    means = np.stack([evidence.forms[side].mean(axis=0) for side in (one, two)])
    distinct = min(len(np.unique(evidence.wording[side])) / len(side) for side in (one, two))
    return bool(
        (abs(means[0] - means[1]) > settings.form_gaps).any()
        or (means > settings.feed_forms).any()
        or distinct < settings.least_distinct
    )
