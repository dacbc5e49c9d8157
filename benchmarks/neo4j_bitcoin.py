"""A million tweets in the local Neo4j: its load, its memory and the cookbook. Then one huge slot on a server."""

import argparse
import shutil
import statistics
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import polars as pl
import psutil

from benchmarks.harness import data, publish, table, timed
from graphstore.neo4j.querying import ask
from tests.server.cookbook import RECIPES
from tests.servers import own_pair
from topictide import Workspace
from topictide.core.config import MIRROR_FOLDER
from topictide.queries.mirror import neo4j_graph

SLOT_TWEETS = 170_000
REPEATS = 3


def bitcoin() -> Path:
    return data() / "events" / "bitcoin-2018.csv.zst"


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
    posts = pl.read_csv(bitcoin(), n_rows=SLOT_TWEETS + SLOT_TWEETS // 20, infer_schema=False)
    with own_pair() as pair, Workspace(scratch / "slot").init(graph=pair.graph) as workspace:
        first = timed(lambda: workspace.ingest(posts[1000:], slot="1mo", jobs=1))
        again = timed(lambda: workspace.ingest(posts[:1000], jobs=1))
        assert workspace.check(jobs=1).is_empty()
        (tweets,) = workspace.slot_sizes().values()
        (edges,) = pair.cypher("RETURN COUNT { ()-->() }")[0]
    return {"Tweets": tweets, "Edges": edges, "First ingest, seconds": first.wall, "1,000 more": again.wall}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workspace", type=Path, help="one that holds the bitcoin set, to save analysing it")
    given = parser.parse_args().workspace
    with tempfile.TemporaryDirectory() as scratch:
        if given:
            shutil.copytree(given, Path(scratch, "bitcoin"), ignore=shutil.ignore_patterns(MIRROR_FOLDER))
        with Workspace(Path(scratch, "bitcoin")) as workspace:
            if not given:
                workspace.run(bitcoin())
            workspace.claims()
            load, recipes = mirror(workspace)
        slot = huge_slot(Path(scratch))
    publish(
        "neo4j_bitcoin",
        "A million tweets in Neo4j",
        "## The local Neo4j",
        "`neo4j start` on the analysed bitcoin set, with its indexes. Memory is the resident size of the importer "
        "or the server, through the load and the queries below. The target is 3 GB.",
        table([load]),
        "## The cookbook",
        "Each query asks about the largest lineage, story or topic, the busiest author or the word `bitcoin`. Times "
        f"are seconds: of its first run, and the median of {REPEATS} later ones. The target is 2 seconds.",
        table(recipes),
        "## One huge slot",
        "The start of the same set goes into one slot on a server with a heap of 2 GB, through transactions. Then the "
        "slot is rewritten, and `check` must find nothing.",
        table([slot]),
    )


if __name__ == "__main__":
    main()
