"""How well rivals are found in planted stories, and what is found in real data."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.model_selection import cross_val_predict

from analytics import hierarchy, lda, walk
from analytics.rivals.splitting import split_camps
from analytics.topics import Topics, Tweets
from analytics.walk.settings import WalkSettings
from benchmarks.harness import publish, table
from benchmarks.labelled import with_words
from benchmarks.rivals_real import analysed, real_sections, with_topics
from benchmarks.two_camps import SLOT, Scene, generate, two_levels
from topictide.demo import Plan, Rivalry, planted
from topictide.topics.matrices import to_matrices

# The method's constants were chosen on seeds below this.
FIRST_SEED = 100
SEEDS = 20
PEER_SEEDS = 5
SIDES = ("rumour", "correction")


@dataclass(frozen=True)
class Case:
    name: str
    make: Callable[[int], pl.DataFrame]
    slot: str


def demo(name: str, plan: Plan) -> Case:
    return Case(name, lambda seed: planted(plan, seed).tweets, "30m")


def camps(name: str, scene: Scene) -> Case:
    return Case(name, partial(generate, scene), SLOT)


DENSE = Plan(slots=4, topics=5, births=0, ends=0, splits=0, merges=0, pauses=0, tweets=200)
WITH_RIVALS = [
    *(camps(f"A, one slot, {common:.0%}", Scene(common)) for common in (0.7, 0.8, 0.9)),
    *(camps(f"A, four slots, {common:.0%}", Scene(common, slots=4)) for common in (0.7, 0.8, 0.9)),
    camps("A, 80%, Japanese, with denial", Scene(lang="ja", denial=True)),
    camps("A, 80%, set phrases, sides 4 to 1", Scene(phrases=True, second=0.25)),
    *(demo(f"B, 200 a slot, {common:.0%}", replace(DENSE, rivalry=Rivalry(common))) for common in (0.7, 0.9)),
    *(demo(f"B, 40 a slot, {common:.0%}", Plan(rivalry=Rivalry(common))) for common in (0.7, 0.8, 0.9)),
]
WITHOUT_RIVALS = [
    camps("A, one wording, set phrases", Scene(camps="one", phrases=True)),
    camps("A, two wordings by one crowd", Scene(0.7, slots=2, camps="mixed")),
    demo("B, half the words common to all stories", replace(DENSE, noise=0.5)),
    demo("B, with splits and merges", Plan()),
]


def f1(found: Any, true: Any) -> float:
    return float(2 * (found & true).sum() / (found.sum() + true.sum()))


def weaker_side(best: np.ndarray, stories: np.ndarray) -> float:
    """Match each side to its best topic, and return the lower F1."""
    return min(max(f1(best == topic, stories == side) for topic in np.unique(best)) for side in SIDES)


def default(tweets: Tweets) -> Topics:
    return split_camps(tweets, walk.find_topics(tweets, WalkSettings(), 0))


def supervised(tweets: pl.DataFrame) -> float:
    """Return the mean F1 over slots of a classifier that is told the sides of nine tenths of the tweets."""
    tweets = tweets.filter(pl.col("story").is_in(SIDES))
    texts, first = to_matrices(tweets).tweets, (tweets["story"] == SIDES[0]).to_numpy()
    model = LogisticRegression(l1_ratio=1, solver="liblinear", random_state=0)
    odds = cross_val_predict(model, texts.counts[texts.text], first, cv=10, method="decision_function")
    judged = tweets.with_columns(odds=odds).with_columns(side=pl.sum("odds").over("slot", "author") > 0)
    slots = judged.partition_by("slot")
    return fmean(weaker_side(own["side"].to_numpy(), own["story"].to_numpy()) for own in slots)


def trial(case: Case, seed: int, peers: bool) -> dict[str, float]:
    posts = case.make(seed)
    with analysed(posts.select("id", "time", "author", "text"), slot=case.slot) as workspace:
        top = workspace.table("rivals").head(1)
        tweets = with_topics(workspace)
    tweets = tweets.join(posts.select("id", "story"), on="id").sort("time", "id")
    slots = tweets.filter(pl.col("story").eq(side).any().over("slot") for side in SIDES).partition_by("slot")
    scores = {"F1": fmean(weaker_side(own["topic"].to_numpy(), own["story"].to_numpy()) for own in slots)}
    scores["top"] = 0
    if top.height:
        own, ends = tweets.filter(slot=top["slot"][0]), top.select("topic", "rival").row(0)
        scores["top"] = {own.filter(topic=end)["story"].mode().min() for end in ends} == set(SIDES)
        scores["pair"] = max(
            min(f1(own["topic"] == end, own["story"] == side) for end, side in zip(ends, sides, strict=True))
            for sides in (SIDES, SIDES[::-1])
        )
    if peers:
        rng, peer_scores = np.random.default_rng(seed), []
        for own in slots:
            slot, stories = to_matrices(own).tweets, own["story"].to_numpy()
            shuffled = default(replace(slot, author=rng.permutation(slot.author)))
            peer = lda.find_topics(slot, lda.LdaSettings(own["story"].n_unique()), 0)
            peer_scores.append([weaker_side(topics.best, stories) for topics in (shuffled, peer)])
        scores["shuffled"], scores["LDA"] = np.mean(peer_scores, axis=0)
        scores["supervised"] = supervised(pl.concat(slots))
    return scores


def with_rivals(case: Case, seeds: int) -> dict[str, object]:
    trials = pl.DataFrame([trial(case, FIRST_SEED + n, n < PEER_SEEDS) for n in range(seeds)], strict=False)
    row: dict[str, object] = {
        "Story": case.name,
        "Ranked first": f"{trials['top'].sum():.0f} of {seeds}",
        "F1 of that pair": trials["pair"].mean() if "pair" in trials.columns else None,
        "F1, all slots": trials["F1"].mean(),
        "Authors shuffled": trials["shuffled"].mean(),
        "LDA": trials["LDA"].mean(),
        "Supervised": trials["supervised"].mean(),
    }
    print(row, file=sys.stderr)
    return row


def without_rivals(case: Case, seeds: int) -> dict[str, object]:
    reported = 0
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        with analysed(case.make(seed).select("id", "time", "author", "text"), slot=case.slot) as workspace:
            reported += not workspace.rivals().is_empty()
    return {"Story": case.name, "Seeds that report any pair": f"{reported} of {seeds}"}


def both_levels(subjects: int, topics: int, own: float) -> dict[str, object]:
    scores = []
    for seed in range(FIRST_SEED, FIRST_SEED + PEER_SEEDS):
        posts = with_words(two_levels(subjects, topics, own, seed))
        tweets = to_matrices(posts).tweets
        best = default(tweets).best
        coarser = (level.subject[best] for level in hierarchy.sweep(tweets, best, 0).levels)
        levels = [hierarchy.finer(tweets, best, 0).best, best, *coarser]
        truths = [posts[name].rank("dense").to_numpy() for name in ("story", "subject")]
        scores.append([max(adjusted_mutual_info_score(truth, level) for level in levels) for truth in truths])
    fine, coarse = np.mean(scores, axis=0)
    return {
        "Subjects × topics": f"{subjects} × {topics}",
        "Own words": f"{own:.0%}",
        "Topics": fine,
        "Subjects": coarse,
    }


def main(seeds: int = SEEDS) -> None:
    publish(
        "rivals",
        "Rivals, turns and levels",
        "## Planted rivals",
        "Each story is ingested and analysed with the default settings. Half of each side's authors post once, "
        "and neither side uses a word of denial unless the row says so. The percentage is how much the sides share.",
        "- Generator A (`benchmarks/two_camps.py`) shares that part of a 40-word vocabulary. Each side has about "
        "375 tweets, beside six other topics.\n"
        "- Generator B (`topictide.demo.planted`) shares that part of the words used. Its rows give a story's "
        "tweets in one slot: 200 over 4 slots, or 40 over 12.",
        "F1 is always that of the weaker side. The first is for the top pair, in its slot, over the seeds that "
        "report a pair. The others match each side to its best topic in every slot that has both; one topic for "
        "two equal sides scores 0.67. LDA is tomotopy, told the true number of topics. The last column shows how "
        "far the sides can be told apart at all: a sparse logistic regression learns from their true labels in all "
        "slots, is cross-validated tenfold, and adds up each author's odds in a slot. The last three columns are "
        f"means over {min(seeds, PEER_SEEDS)} seeds.",
        table([with_rivals(case, seeds) for case in WITH_RIVALS]),
        "## No planted rivals",
        table([without_rivals(case, seeds) for case in WITHOUT_RIVALS]),
        "## Two planted levels",
        f"Adjusted mutual information of the level that matches best, as a mean over {PEER_SEEDS} seeds. A tweet "
        "takes its own words from its topic, 10% from the whole slot, and the rest from its subject.",
        table([both_levels(*shape) for shape in ((3, 3, 0.7), (3, 3, 0.5), (4, 2, 0.3), (3, 4, 0.2))]),
        *real_sections(),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
