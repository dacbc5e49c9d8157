"""Stories in a million tweets: what they cost, how that grows, and whether known stories come out whole."""

import tempfile
import tracemalloc
from pathlib import Path
from statistics import fmean

import polars as pl

from benchmarks.harness import data, publish, table, timed
from benchmarks.stories import MAIN, returning
from graphstore.schema.corpus import TWEET
from graphstore.schema.edits import EDIT
from graphstore.schema.topics import LINEAGE, PART_OF, TOPIC
from topictide import Workspace
from topictide.core.settings import RunSettings
from topictide.queries.stories import tweet_stories
from topictide.topics.draft import Draft
from topictide.topics.stories.building import build_stories

KEYWORDS = {
    "Price-manipulation probe": r"manipulat.*(prob[ei]|investigat|criminal)|(prob[ei]|investigat|criminal).*manipulat"
    r"|\bdoj\b|justice dep|de(pt|partment) of justice",
    "Huawei's wallet": r"huawei",
    "Pizza Day": r"pizza|hanyecz",
    "Upbit raid": r"upbit|korea.*raid|raid.*korea",
    "Consensus": r"consensus ?(2018|18|conf)|(?-i:Consensus)|blockchain ?week",
    "Bing's ban on ads": r"\bbing\b|microsoft.*\bban",
    "HTC's phone": r"\bhtc",
    "Wozniak": r"wozniak",
    "Dorsey": r"dorsey|(square|twitter) ceo",
    "Buffett": r"buffet|rat poison",
}


def known_stories(workspace: Workspace) -> tuple[list[dict[str, object]], pl.DataFrame]:
    """Score the story that best matches each set of keywords. Also count the first's tweets on its busiest days."""
    told = tweet_stories(workspace, "main").select("story", id="tweet")
    tweets = workspace.store.read(TWEET, columns=["id", "time", "text"]).join(told, on="id", how="left")
    stories, rows, days = workspace.stories(), [], []
    for name, pattern in KEYWORDS.items():
        holds = tweets["text"].str.contains(f"(?i){pattern}")
        shared = tweets.filter(holds).group_by("story").len().join(stories, on="story")
        best = shared.sort(pl.col("len") / (pl.col("tweets") + holds.sum()), "story").row(-1, named=True)
        measures = {"Precision": best["len"] / best["tweets"], "Recall": best["len"] / holds.sum()}
        rows.append({"Subject": name, "Label": best["label"], "Tweets": best["tweets"], **measures})
        both = tweets.select(
            Day=pl.col("time").dt.date(), Story=pl.col("story") == best["story"], Keywords=holds
        )
        days.append(both.group_by("Day").sum().top_k(5, by="Keywords").sort("Day"))
    means = {key: fmean(row[key] for row in rows) for key in ("Precision", "Recall")}
    return [*rows, {"Subject": "Mean", **means}], days[0]


def cost(workspace: Workspace, share: float) -> dict[str, object]:
    """Build the stories of the first slots again."""
    topics = workspace.store.read(TOPIC, run="main")
    slots = topics["slot"].unique().sort()
    slots = slots.head(round(share * len(slots))).to_list()
    lineages = {
        PART_OF: workspace.store.read(PART_OF, run="main"),
        EDIT: EDIT.empty(),
        LINEAGE: LINEAGE.empty(),
    }

    def build() -> None:
        build_stories(workspace, Draft("main", slots, frozenset()), RunSettings(), topics, lineages)

    seconds = timed(build).cpu
    tracemalloc.start()
    build()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    sizes = workspace.slot_sizes()
    return {
        "Tweets": sum(sizes[slot] for slot in slots),
        "CPU seconds": seconds,
        "MiB of arrays": peak / 2**20,
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Workspace(Path(scratch) / "bitcoin") as workspace:
        job = timed(lambda: workspace.run(data() / "events" / "bitcoin-2018.csv.zst", jobs=1)).cpu
        known, days = known_stories(workspace)
        costs = [cost(workspace, share) for share in (0.25, 0.5, 1)]
        back = returning(workspace)
    own = float(costs[-1]["CPU seconds"])  # type: ignore[arg-type]
    publish(
        "stories_bitcoin",
        "Stories in a million tweets",
        "bitcoin-2018 goes through `run` with no options, in one process. "
        f"{back} of its {MAIN} main stories come back under another seed.",
        "## Known stories, judged by keywords",
        "Over the whole corpus. Keywords miss some of a story's tweets and catch some others, so both measures run "
        "low. The constants were chosen with these subjects in view.",
        table(known),
        "The probe's tweets by day:",
        table(days.to_dicts()),
        "## Cost",
        f"The job takes {job:.0f} CPU seconds, so stories add {own / (job - own):.0%} to the rest. "
        "Memory is the peak of Python's and numpy's allocations, without polars's.",
        table(costs),
    )


if __name__ == "__main__":
    main()
