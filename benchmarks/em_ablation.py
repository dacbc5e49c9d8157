"""What the authors and the random-walk EM add to the default topics."""

from collections.abc import Callable
from dataclasses import replace
from statistics import fmean

import numpy as np
import polars as pl

from analytics.topics import Topics, Tweets
from analytics.walk import find_topics
from analytics.walk.settings import WalkSettings
from benchmarks.harness import data, publish, table
from benchmarks.labelled import Slot, by_time, read_labelled, with_words

SEEDS = 3
FEWEST_OF_A_LABEL = 20
FEWEST_OF_A_TAG = 15
HASHTAG = r"#\w+"


def default(tweets: Tweets, seed: int) -> Topics:
    return find_topics(tweets, WalkSettings(), seed)


def shuffled(tweets: Tweets, seed: int) -> Topics:
    return default(replace(tweets, author=np.random.default_rng(seed).permutation(tweets.author)), seed)


VARIANTS: dict[str, Callable[[Tweets, int], Topics]] = {
    "No authors": lambda tweets, seed: default(replace(tweets, author=np.full_like(tweets.author, -1)), seed),
    "Authors, no EM": lambda tweets, seed: find_topics(tweets, WalkSettings(steps=0), seed),
    "Default": default,
    "Authors shuffled": shuffled,
}


def read(name: str, **columns: str) -> pl.DataFrame:
    posts = pl.read_csv(data() / f"{name}.csv.gz", infer_schema=False).with_columns(**columns)
    return posts.with_columns(pl.col("time").str.to_datetime(time_zone="UTC"))


def by_hashtag(posts: pl.DataFrame) -> pl.DataFrame:
    """Label each post that has exactly one common hashtag with it, and take all hashtags out of the text."""
    tags = posts["text"].str.to_lowercase().str.extract_all(HASHTAG).list.unique()
    every = tags.explode().drop_nulls()
    common = every.unique(maintain_order=True).filter(every.unique_counts() >= FEWEST_OF_A_TAG)
    tags = tags.list.set_intersection(common.to_list())
    label = pl.when(tags.list.len() == 1).then(tags.list.first())
    return with_words(posts.with_columns(pl.col("text").str.replace_all(HASHTAG, " "), label=label))


def row(name: str, sets: list[list[Slot]]) -> dict[str, object]:
    """Average over seeds and a set's slots, and then over sets."""
    scores = {
        title: [
            fmean(slot.ami(find(slot.matrices.tweets, seed)) for slot in slots for seed in range(SEEDS))
            for slots in sets
        ]
        for title, find in VARIANTS.items()
    }
    gains = np.subtract(scores["Default"], scores["No authors"])
    means = {title: fmean(own) for title, own in scores.items()}
    return {"Labels": name, **means, "Gain": f"{gains.min():z.2f} to {gains.max():z.2f}"}


def main() -> None:
    congress, police, hoax = (
        by_hashtag(read(f"camps/{name}"))
        for name in ("congress-2017", "trolls-police-2016", "trolls-hoax-2015")
    )
    authors = {f"football-{match}": "user" for match in ("leiars", "swabou", "atletifcb")}
    groups = {
        "People's, 3 tuning sets": [
            [Slot.of(read_labelled(name))] for name in ("pheme", "gop-debate", "rumour-stance")
        ],
        "Hashtags, 3 political tuning sets": [
            [Slot.of(congress)],
            list(by_time(police, "1mo", FEWEST_OF_A_LABEL)),
            [Slot.of(hoax)],
        ],
        "Hashtags, 4 sports sets": [
            [Slot.of(by_hashtag(read(f"events/{name}", time="created_at", author=author)))]
            for name, author in (authors | {"boxing-2017": "screen_name"}).items()
        ],
    }
    publish(
        "em_ablation",
        "What authors add",
        f"Mean AMI of the default topics over {SEEDS} seeds. Where hashtags are the labels, they are taken out of the "
        "text. The gain is the default's over no authors, as a range over sets. Seeds alone move a score by 0.02.",
        table([row(*group) for group in groups.items()]),
    )


if __name__ == "__main__":
    main()
