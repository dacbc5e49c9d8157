"""What the authors and the random-walk EM add to the default topics."""

from collections.abc import Callable
from dataclasses import replace
from statistics import fmean
from unittest.mock import patch

import numpy as np
import polars as pl

from analytics.topics import Topics, Tweets
from analytics.walk import find_topics
from analytics.walk.graph import Graph
from analytics.walk.settings import WalkSettings
from benchmarks.harness import data, publish, table
from benchmarks.labelled import SETS, Slot, by_time, read_labelled, with_words

SEEDS = 3
FEWEST_OF_A_LABEL = 20
FEWEST_OF_A_TAG = 15
HASHTAG = r"#\w+"


def default(tweets: Tweets, seed: int) -> Topics:
    return find_topics(tweets, WalkSettings(), seed)


def always_five_steps(tweets: Tweets, seed: int) -> Topics:
    with patch.object(Graph, "returning_share", 1.0):
        return default(tweets, seed)


def shuffled(tweets: Tweets, seed: int) -> Topics:
    return default(replace(tweets, author=np.random.default_rng(seed).permutation(tweets.author)), seed)


VARIANTS: dict[str, Callable[[Tweets, int], Topics]] = {
    "No authors, no EM": lambda tweets, seed: default(
        replace(tweets, author=np.full_like(tweets.author, -1)), seed
    ),
    "Authors, no EM": lambda tweets, seed: find_topics(tweets, WalkSettings(steps=0), seed),
    "Default": default,
    "Always five steps": always_five_steps,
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


def row(name: str, slots: list[Slot]) -> dict[str, object]:
    again = pl.col("author").is_duplicated() & pl.col("author").is_not_null()
    returning = fmean(slot.posts.select(again.mean()).item() for slot in slots)
    scores = {
        title: fmean(slot.ami(find(slot.matrices.tweets, seed)) for slot in slots for seed in range(SEEDS))
        for title, find in VARIANTS.items()
    }
    return {"Data": name, "Slots": len(slots), "Returning": f"{returning:.0%}", **scores}


def main() -> None:
    def slots(posts: pl.DataFrame, width: str) -> list[Slot]:
        return list(by_time(posts, width, FEWEST_OF_A_LABEL))

    posts = {name: read_labelled(name) for name in (*SETS, "kawarith", "rumour-stance")}
    congress, police, hoax = (
        read(f"camps/{name}") for name in ("congress-2017", "trolls-police-2016", "trolls-hoax-2015")
    )
    chosen_on = {name: [Slot.of(own)] for name, own in posts.items()} | {
        "crisislex26, by week": slots(posts["crisislex26"], "1w"),
        "rumour-stance, threads": [Slot.of(posts["rumour-stance"].with_columns(label="thread"))],
        "congress-2017, hashtags": [Slot.of(by_hashtag(congress))],
        "trolls-police-2016, hashtags, by month": slots(by_hashtag(police), "1mo"),
        "trolls-hoax-2015, hashtags": [Slot.of(by_hashtag(hoax))],
    }
    events = {f"football-{match}": "user" for match in ("leiars", "swabou", "atletifcb")}
    held_out = {
        f"{name}, hashtags": [Slot.of(by_hashtag(read(f"events/{name}", time="created_at", author=author)))]
        for name, author in (events | {"boxing-2017": "screen_name"}).items()
    }
    publish(
        "em_ablation",
        "What the authors and the EM add",
        f"Adjusted mutual information of the walk's topics with labels, as a mean over slots and {SEEDS} seeds. "
        "A set is one slot unless its row says otherwise. `Returning` is the share of tweets whose author posts again "
        f"in the slot. In the rows for hashtags, a tweet with exactly one hashtag of {FEWEST_OF_A_TAG} or more uses "
        "has it as its label, and all hashtags are taken out of the text. Accounts have favourite hashtags, so "
        "those labels reward following authors as well as subjects.",
        "The default makes five EM steps times the share of texts by returning authors. `Authors, no EM` uses "
        "authors only to weigh texts and as a prior when assigning them. Differences under about 0.02 between "
        "columns that group the texts differently (the first, the last and the rest) are within the noise of seeds.",
        "## Sets on which the rule was chosen",
        table([row(*case) for case in chosen_on.items()]),
        "## Other sets",
        table([row(*case) for case in held_out.items()]),
    )


if __name__ == "__main__":
    main()
