"""Breakpoints against ruptures on annotated series, on streams with and without change, and on real events."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np
import polars as pl
import ruptures

from benchmarks import tcpd
from benchmarks.entity import bitcoin
from benchmarks.harness import data, publish, table, timed
from benchmarks.streams import ENTITY, Stream
from topictide import Workspace

DAYS = Stream(slots=48, hours=3, tweets=40, volume="daily", rhythm=True)
UNCHANGED = {
    "Steady": Stream(),
    "Volume steps up tenfold": Stream(tweets=40, volume="step"),
    "Volume is random, tenfold": Stream(tweets=40, volume="random"),
    "2 to 20 tweets a slot": Stream(slots=60, tweets=2, volume="ramp"),
    "Topic shares wobble": Stream(tweets=200, wobble=True),
    "Daily rhythm in volume and topics": DAYS,
}
CHANGED = {
    "Steady": Stream(changed=0.4),
    "Volume is random, tenfold": Stream(tweets=40, volume="random", changed=0.4),
    "Daily rhythm in volume and topics": replace(DAYS, changed=0.4),
    "Steady, half as strong": Stream(changed=0.2),
}
STRONGEST = 8


@contextmanager
def ingested(source: object, **options: object) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        workspace.ingest(source, jobs=1, **options)
        yield workspace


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
    methods["topictide"](series[0][1])
    runs = {name: [timed(partial(find, own)) for _, own, _ in series] for name, find in methods.items()}
    rows = [
        {"Series": title, **{name: tcpd.f1(marks, own[at].value) for name, own in runs.items()}}
        for at, (title, _, marks) in enumerate(series)
    ]
    means = {name: mean(row[name] for row in rows) for name in methods}
    seconds = {name: sum(one.cpu for one in own) for name, own in runs.items()}
    return table([*rows, {"Series": "**Mean F1**", **means}, {"Series": "CPU seconds", **seconds}])


def breaks_of(tweets: pl.DataFrame, stream: Stream, word: str) -> list[list[int]]:
    with ingested(tweets, slot=f"{stream.hours}h", lang="en") as workspace:
        return [workspace.breakpoints(subject, store=False)["index"].to_list() for subject in (None, word)]


def on_streams(repeats: int) -> tuple[str, str]:
    def row(name: str, flags: list[list[bool]]) -> dict[str, str]:
        stream, word = np.mean(flags, axis=0)
        return {"Stream": name, "Whole stream": f"{stream:.1%}", "Word": f"{word:.1%}"}

    with ingested(data() / "events" / "football-leiars.csv.gz") as workspace:
        real, dealt = workspace.table("tweets")["text"], Stream(slots=20, tweets=60, volume="step")
    cases = {name: (own.generate, own, ENTITY) for name, own in UNCHANGED.items()}
    cases["Real tweets in random order, volume steps up tenfold"] = (
        partial(dealt.shuffle, real),
        dealt,
        "leicester",
    )
    alarms = {
        name: [[bool(found) for found in breaks_of(make(seed), own, word)] for seed in range(repeats)]
        for name, (make, own, word) in cases.items()
    }
    alarms["**All**"] = [flags for own in alarms.values() for flags in own]
    hits: dict[str, list[list[bool]]] = {name: [] for name in CHANGED}
    for name, stream in CHANGED.items():
        for seed in range(repeats):
            at = int(np.random.default_rng(seed).integers(stream.slots // 4, 3 * stream.slots // 4))
            found = breaks_of(replace(stream, at=at).generate(seed), stream, ENTITY)
            hits[name].append([any(abs(index - at) <= 1 for index in own) for own in found])
    return table([row(*each) for each in alarms.items()]), table([row(*each) for each in hits.items()])


def on_events(ready: Path | None) -> str:
    rows = []
    subjects = {
        "football-leiars": [None],
        "football-swabou": [None],
        "football-atletifcb": [None],
        "bitcoin-2018": ["upbit", "pizza"],
    }
    for name, words in subjects.items():
        with (
            ingested(data() / "events" / f"{name}.csv.gz") if words == [None] else bitcoin(ready) as workspace
        ):
            for word in words:
                breaks = workspace.breakpoints(word, store=False)
                title = f"{word or name}, {workspace.calendar.width}, {breaks.height} breaks"
                for at, own in enumerate(
                    breaks.top_k(STRONGEST, by="strength").sort("time").iter_rows(named=True)
                ):
                    when = {"Subject": "" if at else title, "Time (UTC)": f"{own['time']:%d %b %H:%M}"}
                    rows.append(
                        when
                        | {
                            "Kind": own["kind"],
                            "Strength": f"{own['strength']:.1f}",
                            "Rose": " ".join(own["rose"][:5]),
                        }
                    )
    return table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=12, help="streams of each kind")
    parser.add_argument(
        "--bitcoin", type=Path, metavar="DIR", help="a workspace that holds those tweets already"
    )
    repeats, ready = parser.parse_args().repeats, parser.parse_args().bitcoin
    series, events = on_series(), on_events(ready)
    alarms, hits = on_streams(repeats)
    publish(
        "breakpoints",
        "Breakpoints",
        "## Annotated series",
        "F1 on 16 series of the Turing Change Point Dataset, with a margin of 5 points. Each method has one setting "
        "for all of them. ruptures fits levels to the standardised series, with penalties of 2·log n and 3·log n "
        "for each column. topictide's constants were chosen with these series in view, so expect less on others.",
        series,
        "## Streams with no change",
        f"The share of {repeats} streams of each kind in which any break is reported, through `ingest` and "
        "`breakpoints`. Half of the generated tweets hold the word.",
        alarms,
        "## Streams with one change",
        "The share in which a break lies within one slot of the change. From a random slot on, 40% of the word's "
        "tweets take a new topic, which is 20% of the stream.",
        hits,
        "## Real events",
        f"The {STRONGEST} strongest breaks of each, at the slot width that `ingest` chooses.",
        events,
    )


if __name__ == "__main__":
    main()
