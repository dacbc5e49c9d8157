"""Stories as `run` gives them with no options: agreement with labels, threads, and other seeds."""

import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.metrics import adjusted_mutual_info_score

from analytics.stories.find import find_stories
from analytics.stories.settings import StorySettings
from benchmarks.harness import data, publish, table
from benchmarks.labelled import read_labelled
from graphstore.schema.corpus import TWEET
from graphstore.schema.topics import PART_OF, TOPIC
from topictide import Workspace
from topictide.core.settings import RunSettings
from topictide.queries.stories import leading, tweet_stories
from topictide.topics.draft import Draft
from topictide.topics.stories.corpus import read_corpus

SETS = ("pheme", "crisislex26", "kawarith", "rumour-stance", "gop-debate")
STREAMS = ("events/football-swabou", "events/football-leiars", "news/guardian-headlines")
GRID = {"similarity": (0.3, 0.45, 0.6), "evidence": (8.0, 11.0, 15.0), "topical": (2.0, 3.0, 5.0)}
MAIN = 10


def scores(labels: pl.Series, found: pl.Series) -> tuple[float, float]:
    """Return AMI, with the tweets in no story as one class, and B-cubed F, with each of them alone."""
    rows = pl.DataFrame({"label": labels, "found": found.rank("dense").fill_null(0)}).drop_nulls("label")
    ami = adjusted_mutual_info_score(rows["label"].rank("dense").to_numpy(), rows["found"].to_numpy())
    alone = pl.col("found") == 0
    shared = pl.when(alone).then(1).otherwise(pl.len().over("label", "found"))
    precision, recall = rows.select(
        precision=(shared / pl.when(alone).then(1).otherwise(pl.len().over("found"))).mean(),
        recall=(shared / pl.len().over("label")).mean(),
    ).row(0)
    return float(ami), 2 * precision * recall / (precision + recall)


def labelled(workspace: Workspace, name: str) -> pl.DataFrame:
    """Return each stored tweet's `key`, the file's columns, and its `lineage` and `story`."""
    posts = pl.read_csv(data() / "labelled" / f"{name}.csv.gz", infer_schema=False).unique("id", keep="first")
    keys = workspace.store.read(TWEET).select(key="id", id=pl.coalesce("source_id", "id"))
    found = workspace.table("assignments").select("key", "lineage")
    told = tweet_stories(workspace, "main").select(key="tweet", found="story")
    return keys.join(posts, on="id").join(found, on="key", how="left").join(told, on="key", how="left")


def lda(name: str) -> float:
    import tomotopy

    posts = read_labelled(name)
    model, texts = (
        tomotopy.LDAModel(k=posts["label"].drop_nulls().n_unique(), seed=0),
        posts["words"].to_list(),
    )
    for words in filter(None, texts):
        model.add_doc(words)
    model.train(1000, workers=1)
    best = iter([int(np.argmax(document.get_topic_dist())) for document in model.docs])
    return scores(posts["label"], pl.Series([next(best) if words else None for words in texts]))[0]


def grid_scores(workspace: Workspace, tweets: pl.DataFrame, grid: list[StorySettings]) -> NDArray:
    topics = workspace.store.read(TOPIC, run="main")
    draft = Draft("main", topics["slot"].unique().sort().to_list(), frozenset())
    corpus = read_corpus(workspace, draft, RunSettings(), topics, workspace.store.read(PART_OF, run="main"))
    assert corpus
    rows = []
    for settings in grid:
        found = corpus.with_stories(find_stories(corpus.texts, corpus.seeds, settings).members)
        both = tweets.select("key", "label").join(found, left_on="key", right_on="id", how="left")
        rows.append(scores(both["label"], both["story"]))
    return np.array(rows)


def replies_that_follow(tweets: pl.DataFrame, source: str) -> float:
    sources = tweets.select(pl.col("id").alias(source), wanted="found")
    replies = tweets.filter(pl.col("reply_to").is_not_null()).join(sources, on=source)
    return replies.select((pl.col("found") == pl.col("wanted")).fill_null(False).mean()).item()


def returning(workspace: Workspace) -> int:
    """Count the main stories that share half their tweets (Jaccard) with a story under another seed."""
    workspace.analyze("other", seed=1, jobs=1)
    main = leading(workspace.stories(run="main")).head(MAIN)["story"]
    one, other = (
        tweet_stories(workspace, run).select("tweet", "story", size=pl.len().over("story"))
        for run in ("main", "other")
    )
    shared = one.filter(pl.col("story").is_in(main.implode())).join(other, on="tweet")
    pairs = shared.group_by("story", "story_right", "size", "size_right").len()
    return pairs.filter(3 * pl.col("len") >= pl.col("size") + pl.col("size_right"))["story"].n_unique()


def main() -> None:
    grid = [
        replace(StorySettings(), **dict(zip(GRID, values, strict=True))) for values in product(*GRID.values())
    ]
    rows, tried, threads, seeds = [], [], [], []
    with tempfile.TemporaryDirectory() as scratch:

        def run(file: str) -> Workspace:
            workspace = Workspace(Path(scratch) / file)
            workspace.run(data() / f"{file}.csv.gz", jobs=1)
            return workspace

        for name, source in (*((name, "thread") for name in SETS), ("weibo-quake-2013", "story")):
            with run(f"labelled/{name}") as workspace:
                tweets = labelled(workspace, name)
                if source in tweets:
                    threads.append({"Set": name, "Share": replies_that_follow(tweets, source)})
                if name in SETS:
                    ami, f = scores(tweets["label"], tweets["found"])
                    rows.append(
                        {
                            "Set": name,
                            "Labels": tweets["label"].drop_nulls().n_unique(),
                            "Stories": workspace.stories().height,
                            "In no story": tweets["found"].is_null().mean(),
                            "AMI": ami,
                            "B-cubed F": f,
                            "AMI of lineages": scores(tweets["label"], tweets["lineage"])[0],
                            "AMI of LDA": lda(name),
                        }
                    )
                    tried.append(grid_scores(workspace, tweets, grid))
        for file in STREAMS:
            with run(file) as workspace:
                size = sum(workspace.slot_sizes().values())
                seeds.append({"Stream": Path(file).name, "Tweets": size, f"Of {MAIN}": returning(workspace)})
    left_out = []
    for place, name in enumerate(SETS):
        best = int(np.delete(tried, place, axis=0)[..., 0].mean(axis=0).argmax())
        chosen = {key: f"{getattr(grid[best], key):g}" for key in GRID}
        left_out.append(
            {"Set": name, **chosen, "AMI": tried[place][best, 0], "B-cubed F": tried[place][best, 1]}
        )
    for own in (rows, left_out):
        means = {key: fmean(row[key] for row in own) for key in own[0] if "AMI" in key}
        own.append(
            {
                "Set": "Mean (F: of the first four)",
                **means,
                "B-cubed F": fmean(row["B-cubed F"] for row in own[:4]),
            }
        )
    publish(
        "stories",
        "Stories",
        "Each set goes through `run` with no options. A tweet in no story counts as one class for AMI, and as a story "
        "of its own for B-cubed. LDA is tomotopy's, on the whole set, told the number of labels, with 1,000 sweeps. "
        "[The method](../methods/stories.md#limits-and-other-measures) has BERTopic's figures.",
        table(rows),
        "## One set left out",
        f"Of {len(grid)} settings, the one with the best mean AMI on the other four sets is scored on the fifth. "
        "The form of the model and its other constants were chosen with all five in view.",
        table(left_out),
        "## Replies in their source's story",
        "Of the replies whose source is in the file. A reply in no story counts against it.",
        table(threads),
        "## Main stories that come back under another seed",
        "A story comes back if one under seed 1 shares half of their tweets (Jaccard).",
        table(seeds),
    )


if __name__ == "__main__":
    main()
