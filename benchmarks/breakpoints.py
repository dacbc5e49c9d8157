"""Breakpoints against ruptures on annotated series, on streams with and without change, and on real events."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from statistics import mean

import numpy as np
import polars as pl
import ruptures

from benchmarks import tcpd
from benchmarks.harness import data, publish, table
from benchmarks.streams import ENTITY, Stream
from benchmarks.workspaces import ingested
from topictide import Workspace

DAYS = Stream(slots=48, hours=3, tweets=40, volume="daily", rhythm=True)
UNCHANGED = (
    Stream(),
    Stream(tweets=40, volume="step"),
    Stream(tweets=40, volume="random"),
    Stream(slots=60, tweets=2, volume="ramp"),
    Stream(tweets=200, wobble=True),
    DAYS,
)
CHANGED = (Stream(changed=0.4), Stream(tweets=40, volume="random", changed=0.4), replace(DAYS, changed=0.4))
REPEATS = 12
GOALS = ("14:12", "14:18")
"""Of football-leiars, in UTC."""


def peer(search: type, factor: float, series: pl.DataFrame) -> list[int]:
    values = series.drop("time").to_numpy()
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    penalty = factor * values.shape[1] * np.log(len(values))
    return search(model="l2", jump=1).fit(values).predict(pen=penalty)[:-1]


def on_series() -> str:
    methods: dict[str, Callable[[pl.DataFrame], list[int]]] = {
        "topictide": lambda series: Workspace().breakpoints(series=series)["index"].to_list(),
        "No breaks": lambda series: [],
        **{
            f"{search.__name__} {name}": partial(peer, search, factor)
            for search in (ruptures.Binseg, ruptures.Pelt)
            for name, factor in (("BIC", 2), ("MBIC", 3))
        },
    }
    series = list(tcpd.annotated(data()))
    scores = {name: [tcpd.f1(marks, find(own)) for _, own, marks in series] for name, find in methods.items()}
    ours, nothing = scores.pop("topictide"), scores.pop("No breaks")
    best = max(scores.values(), key=mean)
    return (
        f"On {len(series)} series of the Turing Change Point Dataset, mean F1 within 5 points is {mean(ours):.2f}. "
        f"The best of ruptures's Binseg and Pelt, with BIC or MBIC penalties, has {mean(best):.2f}, and is ahead on "
        f"{np.greater(best, ours).sum()} series. Reporting no breaks scores {mean(nothing):.2f}. "
        "Our constants were chosen on these series."
    )


def breaks_of(tweets: pl.DataFrame, stream: Stream, word: str) -> list[list[int]]:
    with ingested(tweets, slot=f"{stream.hours}h", lang="en") as workspace:
        return [workspace.breakpoints(subject, store=False)["index"].to_list() for subject in (None, word)]


def on_streams() -> str:
    def row(name: str, flags: list[list[bool]]) -> dict[str, str]:
        stream, word = np.sum(flags, axis=0)
        return {"Streams": name, "Whole stream": f"{stream}/{len(flags)}", "One word": f"{word}/{len(flags)}"}

    with ingested(data() / "events" / "football-leiars.csv.gz") as workspace:
        real, dealt = workspace.table("tweets")["text"], Stream(slots=20, tweets=60, volume="step")

    def alarms(make: Callable[[int], pl.DataFrame], stream: Stream, word: str) -> list[list[bool]]:
        return [[bool(found) for found in breaks_of(make(seed), stream, word)] for seed in range(REPEATS)]

    def hits(stream: Stream) -> Iterator[list[bool]]:
        for seed in range(REPEATS):
            at = int(np.random.default_rng(seed).integers(stream.slots // 4, 3 * stream.slots // 4))
            found = breaks_of(replace(stream, at=at).generate(seed), stream, ENTITY)
            yield [any(abs(index - at) <= 1 for index in own) for own in found]

    flags = {
        "Generated, no change: any break": [
            own for one in UNCHANGED for own in alarms(one.generate, one, ENTITY)
        ],
        "Real tweets, shuffled: any break": alarms(partial(dealt.shuffle, real), dealt, "leicester"),
        "Planted in 20% of tweets: found": [own for stream in CHANGED for own in hits(stream)],
        "Planted in 10%: found": list(hits(Stream(changed=0.2))),
    }
    return table([row(*each) for each in flags.items()])


def on_a_match() -> str:
    with ingested(data("events/football-leiars.csv.gz")) as workspace:
        minutes = workspace.breakpoints(store=False)["time"].dt.to_string("%H:%M")
    return (
        f"In football-leiars, {minutes.is_in(GOALS).sum()} of the {len(GOALS)} goals are among the {len(minutes)} "
        "breaks, to the minute."
    )


def main() -> None:
    publish(
        "breakpoints",
        "Breakpoints",
        on_series(),
        "The streams below include tenfold steps in volume and daily rhythms. A planted change is found if a break "
        "lies within one slot. Half of the generated tweets hold the word.",
        on_streams(),
        on_a_match(),
    )


if __name__ == "__main__":
    main()
