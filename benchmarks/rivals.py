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
from benchmarks.harness import data, publish, span, table
from benchmarks.labelled import with_words
from benchmarks.two_camps import SLOT, Scene, generate, two_levels
from benchmarks.workspaces import analysed
from topictide import Workspace
from topictide.demo import Plan, Rivalry, planted
from topictide.topics.matrices import to_matrices

# The method's constants were chosen on seeds below this.
FIRST_SEED = 100
SEEDS = 20
PEER_SEEDS = 5
SIDES = ("rumour", "correction")
LEVELS = ((3, 3, 0.7), (3, 3, 0.5), (4, 2, 0.3), (3, 4, 0.2))
"""Subjects, topics in each, and the share of a tweet's words that are its topic's own."""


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
    *(camps(f"A, one slot, {common:.0%}", Scene(common)) for common in (0.7, 0.9)),
    camps("A, four slots, 90%", Scene(0.9, slots=4)),
    camps("A, Japanese, denial, 80%", Scene(lang="ja", denial=True)),
    camps("A, sides 4:1, 80%", Scene(phrases=True, second=0.25)),
    demo("B, 200 tweets, 90%", replace(DENSE, rivalry=Rivalry(0.9))),
    *(demo(f"B, 40 tweets, {common:.0%}", Plan(rivalry=Rivalry(common))) for common in (0.8, 0.9)),
]
WITHOUT_RIVALS = [
    camps("A, one wording, set phrases", Scene(camps="one", phrases=True)),
    camps("A, two wordings by one crowd", Scene(0.7, slots=2, camps="mixed")),
    demo("B, half the words common to all stories", replace(DENSE, noise=0.5)),
    demo("B, with splits and merges", Plan()),
]


def with_topics(workspace: Workspace) -> pl.DataFrame:
    return workspace.table("tweets").join(workspace.table("assignments").select("key", "topic"), on="key")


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
        "Planted story": case.name,
        "Ranked first": f"{trials['top'].sum():.0f}/{seeds}",
        "F1": trials["F1"].mean(),
        "Authors shuffled": trials["shuffled"].mean(),
        "LDA": trials["LDA"].mean(),
        "Supervised": trials["supervised"].mean(),
    }
    print(row, file=sys.stderr)
    return row


def reports_a_pair(case: Case, seed: int) -> bool:
    with analysed(case.make(seed).select("id", "time", "author", "text"), slot=case.slot) as workspace:
        return not workspace.rivals().is_empty()


def both_levels(subjects: int, topics: int, own: float) -> np.ndarray:
    """Return the AMI of the levels that best match the planted topics, and the planted subjects."""
    scores = []
    for seed in range(FIRST_SEED, FIRST_SEED + PEER_SEEDS):
        posts = with_words(two_levels(subjects, topics, own, seed))
        tweets = to_matrices(posts).tweets
        best = default(tweets).best
        coarser = (level.subject[best] for level in hierarchy.sweep(tweets, best, 0).levels)
        levels = [hierarchy.finer(tweets, best, 0).best, best, *coarser]
        truths = [posts[name].rank("dense").to_numpy() for name in ("story", "subject")]
        scores.append([max(adjusted_mutual_info_score(truth, level) for level in levels) for truth in truths])
    return np.mean(scores, axis=0)


def parties(name: str) -> str:
    with analysed(data(f"camps/{name}.csv.gz")) as workspace:
        pairs, tweets = workspace.rivals(kind="rivals"), with_topics(workspace)
    leading = dict(
        tweets.unique(["topic", "author"]).group_by("topic").agg(pl.col("label").mode().min()).rows()
    )
    parted = sum(leading[topic] != leading[rival] for topic, rival in pairs.select("topic", "rival").rows())
    return f"{parted} of {pairs.height} in {name}" if pairs.height else f"{name} has no pairs"


def turn(slot: str | None) -> str:
    with analysed(data("events/prince-toronto.json.gz"), slot=slot) as workspace:
        turns = workspace.rivals(kind="turn")
        start = f"{turns['time'][0]:%H:%M}" if turns.height else "none"
        return f"{start} ({workspace.calendar.width}{' by default' * (not slot)})"


def main(seeds: int = SEEDS) -> None:
    false = [reports_a_pair(case, FIRST_SEED + n) for case in WITHOUT_RIVALS for n in range(seeds)]
    fine, coarse = zip(*(both_levels(*shape) for shape in LEVELS), strict=True)
    publish(
        "rivals",
        "Rivals",
        "Two sides are planted in generated text. The percentage is what they share: of a vocabulary in A, with about "
        "375 tweets a side, and of the words used in B, whose tweets are for each slot. F1 is the weaker side's, "
        "against its best topic; one topic for two equal sides scores 0.67. LDA is told the count. The supervised "
        f"column, a cross-validated logistic regression, shows what can be told apart. Peers have {PEER_SEEDS} seeds.",
        table([with_rivals(case, seeds) for case in WITH_RIVALS]),
        f"- **No planted sides.** {sum(false)} of {len(false)} generated stories get a pair.\n"
        f"- **Real pairs** led by opposite sides: {parties('trolls-police-2016')}; {parties('congress-2017')}.\n"
        "- **A real turn.** prince-toronto's rumour is denied from 19:42. By slot width, the best turn begins at "
        f"{', '.join(turn(slot) for slot in (None, '1h', '30m'))}.\n"
        f"- **Levels.** In {len(LEVELS)} planted hierarchies, `hierarchy` finds the topics with an AMI of "
        f"{span(fine)}, and their subjects with {span(coarse)}.",
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
