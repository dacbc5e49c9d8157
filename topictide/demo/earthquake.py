"""The day of an earthquake: a refinery fire, a rumour about it and a correction, among other stories."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from importlib.resources import files
from random import Random
from typing import Any, NamedTuple

import polars as pl

from topictide.core.errors import TopictideError
from topictide.demo.truth import EVENTS, LINKS, SLOT, Story, tweet_id

LANGUAGES = ("ja", "en")
RETWEETS = 0.15
NEWCOMERS = 0.3
"""The share of a story's tweets by someone who has not posted about it before."""
CONVERTS = 0.2
"""The share of newcomers to the correction who had spread the rumour."""


class _Arc(NamedTuple):
    """A story's first slot, and its volume from then on."""

    start: int
    volume: tuple[int, ...]


_ARCS = {
    "food": _Arc(0, (5, 6, 6, 4, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 4, 4, 5, 4, 4, 3, 3, 3, 3, 3)),
    "cats": _Arc(0, (4, 4, 4, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 4, 4, 4, 4)),
    "match": _Arc(0, (5, 7, 6)),
    "quake": _Arc(3, (16, 11, 6, 4)),
    "tsunami": _Arc(4, (8, 9, 6, 4, 3)),
    "fire": _Arc(5, (5, 9, 9, 7, 5, 4, 3)),
    "travel": _Arc(5, (4, 5, 6, 6, 7, 7, 7)),
    "trains": _Arc(12, (5, 5, 5, 5, 4, 4, 3, 3, 3)),
    "roads": _Arc(12, (4, 4, 4, 4, 3, 3)),
    "power": _Arc(7, (4, 4, 4, 4, 4, 4, 4, 4)),
    "water": _Arc(9, (3, 3, 4, 4, 4, 4)),
    "utilities": _Arc(15, (6, 6, 6, 5, 5, 5, 4, 4, 4)),
    "aftershock": _Arc(9, (6, 4, 0, 0, 0, 0, 0, 0, 0, 7, 4)),
    "rumour": _Arc(10, (4, 7, 11, 13, 13, 11, 9, 7, 5, 4, 4, 3)),
    "correction": _Arc(14, (4, 5, 8, 12, 14, 13, 10, 8, 6, 5)),
    "donations": _Arc(19, (3, 4, 5, 6, 6)),
}
_MIXES = {"travel": ("trains", "roads"), "utilities": ("power", "water")}
"""Stories in which every tweet speaks of two others."""
_LINKS = (
    ("travel", "trains", "split"),
    ("travel", "roads", "split"),
    ("power", "utilities", "merge"),
    ("water", "utilities", "merge"),
    ("rumour", "correction", "rival"),
)
_CHOICE = re.compile(r"\{(\w+)\}|\[([^\[\]]*)\]")


class _Tweet(NamedTuple):
    time: datetime
    author: str
    text: str
    story: str
    retweet_of: int | None = None
    reply_to: int | None = None


@dataclass
class _Simulation:
    """Writes the day's tweets in order of time, remembering who said what."""

    script: dict[str, Any]
    random: Random
    tweets: list[_Tweet] = field(default_factory=list)
    originals: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    speakers: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Each story's authors, once for each tweet, so that those who have posted most post most."""
    authors: int = 0

    def post(self, time: datetime, story: str) -> None:
        author, converted = self._author(story)
        recent = [row for row in self.originals[story][-30:] if self.tweets[row].author != author]
        if recent and not converted and self.random.random() < RETWEETS:
            row = self.random.choice(recent)
            text = f"RT @{self.tweets[row].author}: {self.tweets[row].text}"
            self.tweets.append(_Tweet(time, author, text, story, retweet_of=row))
            return
        text, reply_to = self._text(story, converted), None
        if (
            story == "correction"
            and not converted
            and self.originals["rumour"]
            and self.random.random() < 0.1
        ):
            reply_to = self.random.choice(self.originals["rumour"][-30:])
            text = f"@{self.tweets[reply_to].author} {text}"
        self.originals[story].append(len(self.tweets))
        self.tweets.append(_Tweet(time, author, text, story, reply_to=reply_to))

    def _author(self, story: str) -> tuple[str, bool]:
        """Return who posts next, and whether they change sides by doing so."""
        inherited = [source for source, target, kind in _LINKS if target == story and kind != "rival"]
        known = [author for name in (*inherited, story) for author in self.speakers[name][-150:]]
        believers, everyday = self.speakers["rumour"], self.speakers[self.random.choice(("food", "cats"))]
        converted = False
        if known and self.random.random() > max(NEWCOMERS, 1 - len(known) / 20):
            author = self.random.choice(known)
        elif story == "correction" and believers and self.random.random() < CONVERTS:
            author, converted = self.random.choice(believers), True
            believers[:] = [believer for believer in believers if believer != author]
        elif story not in ("rumour", "correction") and everyday and self.random.random() < 0.1:
            author = self.random.choice(everyday)
        else:
            self.authors += 1
            author = f"demo_user_{self.authors}"
        self.speakers[story].append(author)
        return author, converted

    def _text(self, story: str, converted: bool) -> str:
        first, second = self.random.sample(_MIXES.get(story, (story, story)), 2)
        stories = self.script["stories"]
        sentences = [
            self.random.choice(self.script["apologies"] if converted else stories[first]["opening"]),
            self.random.choice(stories[second]["opening" if first != second else "detail"]),
        ]
        if self.random.random() < 0.5:
            sentences.append(self.random.choice(stories[first]["closing"]))
        text = self.script["space"].join(sentences)
        while _CHOICE.search(text):
            text = _CHOICE.sub(self._choose, text)
        return text

    def _choose(self, found: re.Match[str]) -> str:
        return self.random.choice(self.script["fillers"][found[1]] if found[1] else found[2].split("|"))


def story(lang: str = "ja", seed: int = 0, tweets: int = 6000) -> Story:
    """Generate twelve hours of tweets in Japanese (`ja`) or English (`en`).

    The `story` column names each tweet's story. `fire`, `rumour` and `correction` are about the company.
    """
    if lang not in LANGUAGES:
        raise TopictideError(f"The demo has no story in '{lang}'. Choose {' or '.join(LANGUAGES)}.")
    if tweets < 1:
        raise TopictideError(f"The demo cannot have {tweets} tweets. Ask for at least 1.")
    script = tomllib.loads(files(__package__).joinpath(f"{lang}.toml").read_text(encoding="utf-8"))
    start, simulation = script["start"], _Simulation(script, Random(seed))
    shares = [
        (arc.start + offset, name)
        for name, arc in _ARCS.items()
        for offset, volume in enumerate(arc.volume)
        for _ in range(volume)
    ]
    moments = []
    for number in range(tweets):
        slot, name = shares[number * len(shares) // tweets]
        moments.append(
            (start + SLOT * slot + SLOT * simulation.random.randrange(SLOT.seconds) / SLOT.seconds, name)
        )
    for time, name in sorted(moments):
        simulation.post(time, name)

    def begins(name: str) -> datetime:
        return start + SLOT * _ARCS[name].start

    rows = pl.DataFrame(
        simulation.tweets,
        dict(zip(_Tweet._fields, (EVENTS["time"], *[pl.String] * 3, pl.Int64, pl.Int64), strict=True)),
        orient="row",
    ).with_columns(id=tweet_id())
    references = (pl.col("id").gather(pl.col(name)).alias(name) for name in ("retweet_of", "reply_to"))
    return Story(
        tweets=rows.select("id", "time", "author", "text", *references, "story"),
        links=pl.DataFrame([(*link, begins(link[1])) for link in _LINKS], LINKS, orient="row"),
        events=pl.DataFrame(
            [(begins(name), text) for name, text in script["events"].items()], EVENTS, orient="row"
        ),
        lang=lang,
        company=script["company"],
        terms=tuple(script["terms"]),
    )
