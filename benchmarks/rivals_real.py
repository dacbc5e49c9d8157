"""The real-data part of the benchmark of rivals."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl

from benchmarks.harness import data, table
from topictide import Workspace

TOP = 10
FEWEST_DENIALS = 3
KEYWORDS = r"(?i)\b(fake|false|hoax|untrue|not true|lies?|debunk\w*|rumou?rs?)\b"
# Chants and first-person tags, which only a club's own fans use.
FANS = {
    "leiars": (r"coyg|#afc\b|gooner|come on arsenal", r"#lcfc|#fearless|#foxes|come on leicester"),
    "atletifcb": (
        r"for[cç]a ?bar[cç]a|visca|vamos bar[cç]a",
        r"a[uú]pa ?atleti|vamos ?atleti|forza ?atleti|#goatleti",
    ),
    "swabou": (r"#swans\b|jackarmy|#coys|#stid", r"#afcb\b|#utciad|#cherries"),
}


@contextmanager
def analysed(source: Any, **options: Any) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        workspace.ingest(source, jobs=1, **options)
        workspace.analyze(jobs=1)
        yield workspace


def with_topics(workspace: Workspace) -> pl.DataFrame:
    return workspace.table("tweets").join(workspace.table("assignments"), left_on="id", right_on="tweet")


def prince(slot: str | None) -> dict[str, object]:
    with analysed(data() / "events" / "prince-toronto.json.gz", slot=slot) as workspace:
        turns = workspace.rivals(kind="turn")
        row: dict[str, object] = {
            "Slot": workspace.calendar.width + " (default)" * (not slot),
            "Turns": turns.height,
        }
        for top in turns.head(1).to_dicts():
            row["The best begins"] = f"{top['slot']:%H:%M}"
            row["Negating before"], row["After"] = f"{top['denial']:.0%}", f"{top['rival_denial']:.0%}"
            row["Authors who switched"] = workspace.rivalry(top["topic"], top["rival"])["switched"].height
        return row


def fans(match: str) -> dict[str, object]:
    with analysed(data() / "events" / f"football-{match}.csv.gz") as workspace:
        pairs, tweets = workspace.rivals(kind="rivals"), with_topics(workspace)
    one, other = (pl.col("text").str.contains(f"(?i){chants}").any().over("author") for chants in FANS[match])
    known = tweets.with_columns(club=one).filter(one != other).unique(["topic", "author"])

    def parts_fans(pair: tuple[str, str]) -> bool:
        shares = [
            float(own.to_numpy().mean())
            for topic in pair
            if len(own := known.filter(topic=topic)["club"]) >= 3
        ]
        return len(shares) == 2 and min(shares) < 0.5 < max(shares)

    authors = known.unique("author")["club"]
    return {
        "Match": match,
        "Known fans": f"{authors.sum()} and {(~authors).sum()}",
        "Pairs reported": pairs.height,
        "Pairs that part the fans": sum(map(parts_fans, pairs.select("topic", "rival").rows())),
    }


def denied_threads() -> list[dict[str, object]]:
    path = data() / "labelled" / "rumour-stance.csv.gz"
    posts = pl.read_csv(path, infer_schema=False)
    with analysed(posts.select("id", "time", "author", "text", "reply_to")) as workspace:
        pairs, topics = workspace.rivals(), workspace.topics()
        placed = with_topics(workspace).select("id", "topic").join(topics, on="topic")
    scores = pairs.unpivot(["topic", "rival"], index="score").group_by(topic="value").agg(pl.max("score"))
    threads = (
        posts.join(placed.join(scores, on="topic", how="left"), on="id", how="left")
        .group_by("thread")
        .agg(
            denied=(pl.col("stance") == "deny").sum() >= FEWEST_DENIALS,
            pairs=pl.max("score").fill_null(0),
            denying=(pl.col("denying") / pl.col("texts")).sum(),
            keywords=pl.col("text").str.contains(KEYWORDS).sum(),
            length=pl.len(),
            chance=pl.lit(0),
        )
    )

    def precision(column: str) -> float:
        """Threads that tie count by their mean, as if drawn at random."""
        tied = threads.select(column, pl.col("denied").mean().over(column))
        return float(tied.top_k(TOP, by=column)["denied"].sum()) / TOP

    rankings = {
        "pairs": f"Best score in `rivals` of any of its topics ({pairs.height} pairs reported)",
        "denying": "The share of denying texts in its tweets' topics, summed",
        "keywords": "Keyword search: its tweets that say fake, false, hoax, lie, rumour and the like",
        "length": "Its length",
        "chance": f"Chance: {threads['denied'].sum()} of {threads.height} threads",
    }
    return [
        {"A thread is ranked by": name, f"Precision at {TOP}": precision(own)}
        for own, name in rankings.items()
    ]


def real_sections() -> list[str]:
    return [
        "## A real turn to denial",
        "prince-toronto has 229 tweets on a rumoured concert, which is denied from about 19:42 UTC.",
        table([prince(slot) for slot in (None, "1h", "30m")]),
        "## Football fans",
        "A known fan used only one club's chants or tags; the lists are model-labelled. A pair parts the fans if "
        "each side has three or more, and their majorities back different clubs.",
        table([fans(match) for match in FANS]),
        "## Denied threads",
        f"In rumour-stance, a thread is denied if the data's annotators marked {FEWEST_DENIALS} or more of its "
        "replies as denials.",
        table(denied_threads()),
    ]
