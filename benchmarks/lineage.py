"""How well links and lineages follow known stories, beside per-slot LDA with cosine matching."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import harmonic_mean
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from analytics import lda
from benchmarks.harness import publish, table
from benchmarks.labelled import read_posts
from topictide import Workspace
from topictide.demo import Plan, Rivalry, Story, planted
from topictide.demo.truth import EVENTS, LINKS
from topictide.topics.matrices import to_matrices

SEEDS = range(5)
SHIFTS = range(3)
SHIFT_DAYS = 14
THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
PLANS = {
    "Planted": Plan(topics=12, births=3, ends=2, splits=2, merges=2, pauses=2, gaps=1),
    "Planted, thin, noisy": Plan(gaps=1, tweets=20, length=8, noise=0.5),
    "Planted, with rivals": Plan(gaps=1, rivalry=Rivalry(common=0.8)),
}
LEAST_TWEETS = 5
"""A story is present in a slot when it has this many tweets there."""


@dataclass(frozen=True)
class Followed:
    """What a method made of a corpus."""

    tweets: pl.DataFrame
    """Each tweet's `slot`, true `story`, `topic` and `lineage`."""
    links: pl.DataFrame
    """`source` and `target` topics."""


def true_links(tweets: pl.DataFrame, changes: pl.DataFrame) -> pl.DataFrame:
    """Return `source` story, `target` story and the target's `step`, for neighbouring slots."""
    present = tweets.group_by("story", "step").len().filter(pl.col("len") >= LEAST_TWEETS)
    stories = present["story"].unique()
    pairs = pl.concat(
        [pl.DataFrame({"source": stories, "target": stories}), changes.select("source", "target")]
    )
    before = present.select(source="story", step=pl.col("step") + 1)
    return pairs.join(before, on="source").join(present.select("step", target="story"), on=["target", "step"])


def link_f1(followed: Followed, changes: pl.DataFrame) -> float:
    """Name each topic by its majority story, and score the links between neighbouring slots."""
    tweets = followed.tweets.with_columns(step=pl.col("slot").rank("dense").cast(pl.Int64))
    names = tweets.drop_nulls("topic").group_by("topic").agg(pl.col("story").mode().min(), pl.first("step"))
    found = (
        followed.links.select(start="source", end="target")
        .join(names.select(start="topic", source="story", earlier="step"), on="start")
        .join(names.select("step", end="topic", target="story"), on="end")
        .filter(pl.col("step") == pl.col("earlier") + 1)
    )
    wanted, key = true_links(tweets, changes), ["source", "target", "step"]
    wrong = found.filter(pl.col("source") != pl.col("target")).join(wanted, on=key, how="anti")
    precision = 1 - len(wrong) / len(found) if len(found) else 0.0
    recall = len(wanted.join(found, on=key, how="semi")) / len(wanted)
    return harmonic_mean([precision, recall])


def b_cubed(followed: Followed) -> float:
    """Return the B-cubed F of lineages. A tweet with no lineage counts as one of its own."""
    alone = pl.format("alone {}", pl.int_range(pl.len()))
    cells = followed.tweets.group_by("story", pl.col("lineage").fill_null(alone)).len()
    size = pl.col("len").cast(pl.Float64)
    return harmonic_mean(
        cells.select((size**2 / size.sum().over(whole)).sum() / size.sum()).item()
        for whole in ("lineage", "story")
    )


def follow(corpus: Story, method: str | None = None) -> Followed:
    """Run the product with a method's defaults. The tweets keep their `words` for the peer."""
    with TemporaryDirectory() as folder, Workspace(Path(folder, "workspace")) as workspace:
        workspace.init()
        (workspace.folder / "terms.txt").write_text("\n".join(corpus.terms), encoding="utf-8")
        workspace.ingest(corpus.tweets.select("id", "time", "author", "text"), slot=corpus.slot, jobs=1)
        workspace.analyze("main", method=method, jobs=1)
        tweets = (
            workspace.table("tweets")
            .select("id", "slot", "author", "words")
            .join(corpus.tweets.select("id", "story"), on="id", maintain_order="left")
            .join(
                workspace.table("assignments").drop("lineage"),
                left_on="id",
                right_on="tweet",
                how="left",
                maintain_order="left",
            )
            .join(
                workspace.table("topics").select("topic", "lineage"),
                on="topic",
                how="left",
                maintain_order="left",
            )
        )
        return Followed(tweets, workspace.table("transitions"))


def fit_lda(tweets: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the tweets with their LDA `topic`, and the `cosine` of all topics of neighbouring slots."""
    assigned, words = [], []
    for step, slot in enumerate(tweets.sort("slot", maintain_order=True).partition_by("slot")):
        matrices, stories = to_matrices(slot), int((slot["story"].unique_counts() >= LEAST_TWEETS).sum())
        found = lda.find_topics(matrices.tweets, lda.LdaSettings(topics=max(1, stories)), seed=0)
        names = pl.Series(
            [f"{step}/{topic}" for topic in range(found.words.shape[0])] + [None], dtype=pl.String
        )
        assigned.append(slot.select("slot", "story", topic=names.gather(found.best)))
        cells = found.words.tocoo()
        length = np.sqrt(np.bincount(cells.row, cells.data**2))[cells.row]
        columns = {"topic": names.gather(cells.row), "word": matrices.vocabulary.gather(cells.col)}
        words.append(pl.DataFrame(columns | {"weight": cells.data / length, "step": step}))
    later = pl.concat(words)
    cosines = (
        later.with_columns(pl.col("step") + 1)
        .join(later, on=["step", "word"])
        .group_by("step", source="topic", target="topic_right")
        .agg(cosine=(pl.col("weight") * pl.col("weight_right")).sum().round(9))
    )
    return pl.concat(assigned), cosines.sort("step", -pl.col("cosine"), "source", "target")


def match(tweets: pl.DataFrame, cosines: pl.DataFrame, threshold: float) -> Followed:
    """Link topics whose cosine reaches the threshold, and chain them one to one, closest first."""
    links = cosines.filter(pl.col("cosine") >= threshold)
    first: dict[str, str] = {}
    continued = set()
    for source, target in links.select("source", "target").iter_rows():
        if source not in continued and target not in first:
            continued.add(source)
            first[target] = first.get(source, source)
    return Followed(tweets.with_columns(lineage=pl.col("topic").replace(first)), links)


def shifted_crises(seed: int) -> Story:
    """Move each event of crisislex26 so that it starts on a random day of the same fortnight."""
    posts = read_posts("crisislex26")
    events = posts["label"].unique().sort()
    days = pl.col("label").replace_strict(
        events, np.random.default_rng(seed).integers(SHIFT_DAYS, size=len(events))
    )
    time = pl.col("time").str.to_datetime(time_zone="UTC")
    moved = time - time.min().over("label") + datetime(2020, 1, 1, tzinfo=UTC) + pl.duration(days=days)
    tweets = posts.with_columns(time=moved, story="label")
    links, markers = pl.DataFrame(schema=LINKS), pl.DataFrame(schema=EVENTS)
    return Story(tweets=tweets, links=links, events=markers, lang="", company="", slot="1d")


def compare(name: str, corpora: list[Story]) -> dict[str, object]:
    """Return the mean scores of the product's methods, and of LDA at the threshold that suits it best."""
    scores = []
    for corpus in corpora:
        changes, ours = corpus.links.filter(pl.col("kind") != "rival"), follow(corpus)
        fitted = fit_lda(ours.tweets)
        methods = {"walk": ours, "multislice": follow(corpus, "multislice")} | {
            f"LDA {least}": match(*fitted, least) for least in THRESHOLDS
        }
        scores += [
            {"method": method, "links": link_f1(followed, changes), "lineages": b_cubed(followed)}
            for method, followed in methods.items()
        ]
    means = pl.DataFrame(scores).group_by("method").mean().sort("links", "method")
    best = {method.split()[0]: f"{links:.2f}/{lineages:.2f}" for method, links, lineages in means.rows()}
    return {"Corpus": name} | {method: best[method] for method in ("walk", "multislice", "LDA")}


def main() -> None:
    corpora = {name: [planted(plan, seed) for seed in SEEDS] for name, plan in PLANS.items()}
    corpora["crisislex26, shifted"] = [shifted_crises(seed) for seed in SHIFTS]
    publish(
        "lineage",
        "Links between slots",
        "Each cell is the F1 of links between neighbouring slots, and the B-cubed F of lineages. A link is right if "
        "the commonest story of both topics is the same, or it is a planted split or merge. LDA is told each slot's "
        "count, and its topics are matched by cosine at the best threshold.",
        table([compare(*each) for each in corpora.items()]),
        f"The planted rows are generated text, over {len(SEEDS)} seeds. In the last, real crises are shifted to start "
        f"within the same {SHIFT_DAYS} days, in {len(SHIFTS)} ways. Linking was tuned on other seeds and shifts.",
    )


if __name__ == "__main__":
    main()
