"""A million tweets in the local Neo4j: its load, its memory and the cookbook. Then one huge slot on a server."""

import statistics
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import polars as pl
import psutil

from benchmarks.harness import data, publish, span, table, timed
from benchmarks.workspaces import bitcoin
from graphstore.neo4j.querying import ask
from tests.server.cookbook import RECIPES
from tests.servers import own_pair
from topictide import Workspace
from topictide.core.config import MIRROR_FOLDER
from topictide.queries.mirror import neo4j_graph

SLOT_TWEETS = 170_000
REPEATS = 3


def java_peak(work: Callable[[], object]) -> float:
    """Return the most GiB that this program's children held during some work."""
    peak, done = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.2):
            with suppress(psutil.NoSuchProcess):
                javas = (child for child in psutil.Process().children() if child.name() == "java")
                peak = max(peak, sum(child.memory_info().rss for child in javas))

    threading.Thread(target=watch, daemon=True).start()
    work()
    done.set()
    return peak / 2**30


def largest(workspace: Workspace) -> dict[str, object]:
    """Give each parameter of the cookbook a value that is costly to ask about."""
    lineage, other = workspace.lineages().sort("tweets", descending=True)["lineage"][:2]
    topic = workspace.topics(lineage=lineage).sort("tweets").row(-1, named=True)
    claims = workspace.table("claims").sort("challenged", "relays")
    return {
        "run": "main",
        "lineage": lineage,
        "rumour": lineage,
        "correction": other,
        "topic": topic["topic"],
        "time": topic["slot"].isoformat(),
        "story": workspace.stories().sort("tweets")["story"][-1],
        "claim": claims["tweet"][-1],
        "author": workspace.table("authors").sort("tweets")["author"][-1],
        "word": "bitcoin",
    }


def mirror(workspace: Workspace) -> tuple[dict, list[dict]]:
    given, recipes, load = largest(workspace), [], {}

    def load_and_ask() -> None:
        load["Seconds"] = timed(workspace.neo4j_start).wall
        with neo4j_graph(workspace) as graph:
            for title, query in RECIPES.items():
                runs = [
                    timed(lambda query=query: ask(graph.connection, query, given, write=False, seconds=600))
                    for _ in range(1 + REPEATS)
                ]
                later = statistics.median(run.wall for run in runs[1:])
                recipes.append(
                    {"Query": title, "Rows": len(runs[0].value.rows), "First": runs[0].wall, "Later": later}
                )

    workspace.neo4j_stop(delete=True)
    try:
        load["Java's peak, GiB"] = java_peak(load_and_ask)
        counts = workspace.cypher("RETURN COUNT { (:Tweet) } AS Tweets, COUNT { ()-->() } AS Edges").row(
            0, named=True
        )
        assert counts["Tweets"] == sum(workspace.slot_sizes().values())
    finally:
        workspace.neo4j_stop()
    disk = sum(path.stat().st_size for path in (workspace.folder / MIRROR_FOLDER).rglob("*"))
    return counts | load | {"Disk, GiB": disk / 2**30}, recipes


def huge_slot(scratch: Path) -> dict:
    posts = pl.read_csv(
        data("events/bitcoin-2018.csv.zst"), n_rows=SLOT_TWEETS + SLOT_TWEETS // 20, infer_schema=False
    )
    with own_pair() as pair, Workspace(scratch / "slot").init(graph=pair.graph) as workspace:
        first = timed(lambda: workspace.ingest(posts[1000:], slot="1mo", jobs=1))
        again = timed(lambda: workspace.ingest(posts[:1000], jobs=1))
        assert workspace.check(jobs=1).is_empty()
        (tweets,) = workspace.slot_sizes().values()
    return {"Tweets": tweets, "First": first.wall, "Again": again.wall}


def main() -> None:
    with bitcoin() as workspace:
        workspace.claims()
        load, recipes = mirror(workspace)
    print(table(recipes), file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        slot = huge_slot(Path(scratch))
    first, later = (span(row[key] for row in recipes) for key in ("First", "Later"))
    publish(
        "neo4j_bitcoin",
        "A million tweets in Neo4j",
        "`neo4j start` on bitcoin-2018. Memory is the importer's or the server's, through the load and the queries.",
        table([load]),
        f"The cookbook's {len(recipes)} queries ask about the largest story, lineage, topic or author. They take "
        f"{first} s at first, and {later} s later; {sum(not row['Rows'] for row in recipes)} find no rows in this set.",
        f"A server with a heap of 2 GB takes one slot of {slot['Tweets']:,} tweets in {slot['First']:.0f} s, and "
        f"rewrites it with 1,000 more in {slot['Again']:.0f} s.",
    )


if __name__ == "__main__":
    main()
