"""The main job on a million real tweets, and every command and view on workspaces of several shapes.

Give a folder to keep the workspaces in, for other benchmarks to reuse.
"""

import json
import re
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

import polars as pl
from fastapi.testclient import TestClient

from benchmarks.harness import data, program, publish, table, timed
from graphstore.schema.corpus import OCCURS, TWEET
from tests.servers import own_pair
from topictide import Workspace
from topictide.core.slots import slot_id
from topictide.demo import story
from topictide.explorer.app import create_app

TINY_SLOTS, TINY_TWEETS = 10_000, 6
STORIES = ("pizza", "consensus2018")

COMMANDS = """
status
topics
lineages
show {topic}
show {lineage}
lifecycle {word}
rivals
hierarchy {slot}
classify {word}
turnover
trending
breakpoints
breakpoints {word}
entity
entity {word}
reactions
regression
bayes {word}
sequences {commonest}
spread {word}
methods
export topics -o {folder}/topics.csv
export assignments -o {folder}/assignments.parquet
export tweets -o {folder}/tweets.csv
export graph -o {folder}/graph.graphml
report
label {lineage} Named
analyze
check
refine {lineage} --run parts
compare main parts
erase --tweet {tweet} --yes
""".strip().splitlines()
VIEWS = (
    "/",
    "/lineage?id={lineage}",
    "/topic?id={topic}",
    "/word?word={word}",
    "/graph?start={word}",
    "/rivals",
    "/topics",
    "/author?author={author}",
    "/hierarchy?slot={slot}",
    "/turnover",
    "/breakpoints",
    "/entity?word={word}",
    "/reactions?id={lineage}",
    "/spread?tag={word}",
)


def tiny_slots(path: Path) -> Path:
    texts = story("en", 0, TINY_SLOTS * TINY_TWEETS).tweets.select("author", "text")
    hour = pl.duration(hours=pl.int_range(pl.len()) // TINY_TWEETS)
    texts.with_columns(time=datetime(2020, 1, 1, tzinfo=UTC) + hour).write_csv(path)
    return path


def measure(folder: Path, word: str) -> dict[str, float]:
    with Workspace(folder) as workspace:
        lineage = workspace.lineages(limit=1)["lineage"].item()
        topic = workspace.topics(lineage=lineage, limit=1).row(0, named=True)
        tweet = workspace.store.read(TWEET, slots=[topic["slot"]]).drop_nulls("author").row(0, named=True)
        uses = workspace.store.read(OCCURS, columns=["word", "tweets"]).group_by("word").sum()
        names = {
            "topic": topic["topic"],
            "lineage": lineage,
            "slot": slot_id(topic["slot"]),
            "word": word,
            "commonest": uses.sort("tweets", "word")["word"][-1],
            "tweet": tweet["source_id"] or tweet["id"],
            "author": quote(tweet["author"]),
            "folder": folder,
        }
        views = {}
        with TestClient(create_app(workspace), base_url="http://localhost") as client:
            for view in VIEWS:
                answer = timed(lambda view=view: client.get(view.format(**names)).raise_for_status())
                views[f"View `{view.partition('?')[0]}`"] = answer.wall
    commands = {}
    for command in COMMANDS:
        arguments = [part.format(**names) for part in command.split()]
        shown = re.sub(" -.*", "", command).format(**{name: name.upper() for name in names})
        commands[f"`{shown}`"] = program(*arguments, "-w", folder).wall
    return commands | views


def on_servers(folder: Path, word: str) -> dict[str, float]:
    with own_pair(), tempfile.TemporaryDirectory() as copy:
        return {"`copy`": program("copy", copy, "-w", folder).wall} | measure(Path(copy), word)


def seconds(times: dict[str, dict[str, float]]) -> str:
    return table(
        [{"Command": name} | {shape: own[name] for shape, own in times.items()} for name in times["Demo"]]
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch)
        program("demo", "--lang", "en", "-w", folder / "demo")
        program("spread", "tsunami", "-w", folder / "demo")
        jobs = {
            "bitcoin-2018": program(
                "run", data() / "events/bitcoin-2018.csv.zst", "-w", folder / "bitcoin", "--format", "json"
            ),
            "Tiny slots": program(
                "run", tiny_slots(folder / "tiny.csv"), "--slot", "1h", "-w", folder / "tiny"
            ),
        }
        shapes = {
            "Demo": (folder / "demo", "tsunami"),
            "bitcoin-2018": (folder / "bitcoin", "pizza"),
            "Tiny slots": (folder / "tiny", "tsunami"),
        }
        servers, embedded = (
            {name: way(*shape) for name, shape in shapes.items()} for way in (on_servers, measure)
        )
    stories = [
        {"Word": word, "Rank": rank}
        | {name.capitalize(): row[name] for name in ("label", "start", "peak", "end", "tweets")}
        for rank, row in enumerate(json.loads(jobs["bitcoin-2018"].output), 1)
        for word in STORIES
        if word in row["label"]
    ]
    publish(
        "commands",
        "Commands and views",
        "## The main job",
        f"`topictide run` with the defaults on the 1.1 million tweets of bitcoin-2018, and on {TINY_SLOTS:,} generated "
        f"slots of {TINY_TWEETS} tweets. Memory is that of the program and its workers together.",
        table([{"Data": name, "Seconds": ran.wall, "Peak MiB": ran.mib} for name, ran in jobs.items()]),
        "Where two known stories stand among the main lineages that it prints for bitcoin-2018:",
        table(stories),
        "## Seconds for each command",
        "One run each by the wall clock, start-up included. Each command is one call of `Workspace`. A view is the "
        "server's time for its first request. `analyze` finds nothing changed. "
        f"`--help` takes {min(program('--help').wall for _ in range(3)):.2f} s.",
        "### Embedded",
        seconds(embedded),
        "### On servers",
        "Neo4j and Postgres share the cores with the command. `copy` fills them from the embedded workspace.",
        seconds(servers),
    )


if __name__ == "__main__":
    main()
