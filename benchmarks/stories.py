"""Whether stories come out whole: known stories in a million tweets, threads, and other seeds."""

from statistics import fmean

import polars as pl

from benchmarks.harness import data, publish, span
from benchmarks.labelled import agreement, read_posts
from benchmarks.workspaces import analysed, bitcoin
from topictide import Workspace
from topictide.queries.stories import leading, tweet_stories

STREAMS = ("events/football-swabou", "events/football-leiars", "news/guardian-headlines")
THREADS = {"rumour-stance": "thread", "weibo-quake-2013": "story"}
"""The column that names each reply's source."""
MAIN = 10
KEYWORDS = {
    "the price-manipulation probe": r"manipulat.*(prob[ei]|investigat|criminal)"
    r"|(prob[ei]|investigat|criminal).*manipulat|\bdoj\b|justice dep|de(pt|partment) of justice",
    "Huawei's wallet": r"huawei",
    "Pizza Day": r"pizza|hanyecz",
    "the Upbit raid": r"upbit|korea.*raid|raid.*korea",
    "the Consensus conference": r"consensus ?(2018|18|conf)|(?-i:Consensus)|blockchain ?week",
    "Bing's ban on ads": r"\bbing\b|microsoft.*\bban",
    "HTC's phone": r"\bhtc",
    "Wozniak": r"wozniak",
    "Dorsey": r"dorsey|(square|twitter) ceo",
    "Buffett": r"buffet|rat poison",
}


def found(workspace: Workspace) -> pl.DataFrame:
    return workspace.table("assignments").select("key", "topic", id="tweet", found="story")


def known_stories(workspace: Workspace) -> str:
    """Score the story that best matches each set of keywords."""
    tweets = workspace.table("tweets").select("key", "text").join(found(workspace), on="key", how="left")
    sizes, precision, recall = tweets.drop_nulls("found").group_by("found").len("size"), {}, {}
    for name, pattern in KEYWORDS.items():
        holds = tweets.filter(pl.col("text").str.contains(f"(?i){pattern}"))
        shared = holds.group_by("found").len().join(sizes, on="found")
        best = shared.sort(pl.col("len") / (pl.col("size") + holds.height), "found").row(-1, named=True)
        precision[name], recall[name] = best["len"] / best["size"], best["len"] / holds.height
    return (
        f"precision is {fmean(precision.values()):.2f} ({span(precision.values())}) and recall "
        f"{fmean(recall.values()):.2f} ({span(recall.values())}), lowest for {min(recall, key=recall.get)}"
    )


def replies_that_follow(name: str, source: str) -> float:
    with analysed(data(f"labelled/{name}.csv.gz")) as workspace:
        tweets = read_posts(name).join(found(workspace), on="id", how="left")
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
    with bitcoin() as workspace:
        known, back = known_stories(workspace), [returning(workspace)]
    for file in STREAMS:
        with analysed(data(f"{file}.csv.gz")) as workspace:
            back.append(returning(workspace))
    with analysed(data("labelled/google-news.csv.gz")) as workspace:
        titles = read_posts("google-news").join(found(workspace), on="id", how="left")
    replies = [replies_that_follow(*each) for each in THREADS.items()]
    publish(
        "stories",
        "Whole stories",
        f"- **Known stories.** For {len(KEYWORDS)} subjects of bitcoin-2018 that were in view in tuning, the best "
        f"story is judged by keywords, which err too. Mean {known}.\n"
        f"- **Threads.** {span(replies, '.1%')} of replies are in their source's story, in {' and '.join(THREADS)}.\n"
        f"- **Seeds.** In bitcoin-2018 and {len(STREAMS)} smaller streams, {span(back, 'd')} of the {MAIN} main "
        "stories come back under another seed, with a Jaccard index of at least 0.5.\n"
        "- **No dates.** google-news is one slot. Its stories have an AMI of "
        f"{agreement(titles['label'], titles['found']):.2f}, and its topics "
        f"{agreement(titles['label'], titles['topic']):.2f}.",
    )


if __name__ == "__main__":
    main()
