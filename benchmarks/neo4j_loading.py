"""The first load of real tweets into Neo4j beside plain UNWIND … MERGE, and pulling one slot among many."""

import argparse
import json
import os
import statistics
import tempfile
from datetime import timedelta
from pathlib import Path

import polars as pl

from benchmarks.harness import data, publish, table, timed
from graphstore.mirror.server import LocalServer
from graphstore.neo4j.querying import ask
from graphstore.neo4j.reading import Pull
from graphstore.schema import corpus
from graphstore.schema.corpus import COOCCURS, OCCURS, SLOT, TWEET, USED
from graphstore.schema.tables import TIME
from graphstore.store import Part
from tests.servers import SCRIPT, own_pair
from topictide import Workspace
from topictide.core.config import MIRROR_FOLDER
from topictide.corpus.slot_graph import slot_graphs

TWEETS = 200_000
BATCH = 10_000
PULLS = 15
SIZE = "RETURN COUNT { (:!Topictide) }, COUNT { ()-->() }"
WORD = "MERGE (word:Word {text: row.word, topictide: true})"
AUTHOR = "MERGE (author:Author {id: row.author, topictide: true})"
PLAIN = {
    TWEET: f"""MERGE (tweet:Tweet {{id: row.id, topictide: true}})
        SET tweet += row, tweet.slot = slot, tweet.time = datetime(row.time)
        WITH row, tweet WHERE row.author IS NOT NULL
        {AUTHOR} SET author.name = row.author_name MERGE (author)-[:POSTED]->(tweet)""",
    SLOT: "MERGE (n:Slot {id: row.id, topictide: true}) SET n += row, n.slot = slot",
    USED: f"{AUTHOR} {WORD} MERGE (author)-[n:USED {{slot: slot}}]->(word) SET n.count = row.count",
    COOCCURS: f"""{WORD} MERGE (other:Word {{text: row.other, topictide: true}})
        MERGE (word)-[n:COOCCURS {{slot: slot}}]->(other) SET n.count = row.count, n.texts = row.texts""",
    OCCURS: f"""{WORD} MERGE (whole:Slot {{id: row.slot_id, topictide: true}}) MERGE (word)-[n:OCCURS]->(whole)
        SET n.count = row.count, n.tweets = row.tweets, n.texts = row.texts""",
}


def load_plainly(workspace, graph):
    with graph.connection.session(write=True) as session:
        for slot in workspace.slot_sizes():
            for kind, clauses in PLAIN.items():
                query = f"WITH datetime($slot) AS slot UNWIND $rows AS row {clauses}"
                rows = workspace.store.read(kind, slots=[slot]).drop("slot")
                for batch in rows.with_columns(pl.col(TIME).dt.to_string("iso:strict")).iter_slices(BATCH):
                    session.run(query, slot=slot.isoformat(), rows=batch.to_dicts()).consume()


def server_of(pair):
    record = SCRIPT.parent.parent / ".servers" / f"{pair.name}.json"
    return LocalServer(Path(json.loads(record.read_text())["folder"], "neo4j"))


def with_server_cpu(server, work):
    """Return the wall seconds of some work, and the CPU seconds of this program, its children and a server."""

    def cpu():
        return sum(os.times()[:4]) + (sum(process.cpu_times()[:2]) if (process := server.process()) else 0)

    before = cpu()
    return timed(work).wall, cpu() - before


def row(name, measured, size):
    return dict(
        zip(("Loader", "Seconds", "CPU seconds", "Nodes", "Edges"), (name, *measured, *size), strict=True)
    )


def first_loads(workspace):
    try:
        measured = with_server_cpu(LocalServer(workspace.folder / MIRROR_FOLDER), workspace.neo4j_start)
        ours = row("`neo4j start`", measured, workspace.cypher(SIZE).row(0))
    finally:
        workspace.neo4j_stop(delete=True)
    with own_pair() as pair, pair.open_graph() as graph:
        measured = with_server_cpu(server_of(pair), lambda: load_plainly(workspace, graph))
        return ours, row("`UNWIND … MERGE`", measured, pair.cypher(SIZE)[0])


def pulling(model, size):
    def shifted(hours):
        tweets = model.rows[TWEET].head(size)
        tweets = tweets.with_columns(pl.col("id") + f"-{hours}", pl.col("time") + timedelta(hours=hours))
        slot = model.slot + timedelta(hours=hours)
        return Part(slot_graphs(tweets.with_columns(slot=slot))[slot], slot)

    def pull():
        return [store.read(kind, slots=[model.slot]) for kind in corpus.TABLES]

    with own_pair() as pair, pair.open_graph() as store:
        for hours in (range(1), range(1, 100)):
            store.write([shifted(hour) for hour in hours])
            times = [timed(pull).wall for _ in range(2 * PULLS)][PULLS:]
            pulls = [Pull(kind, list(kind.columns), slots=[model.slot]) for kind in corpus.TABLES]
            plans = [
                ask(store.connection, f"PROFILE {query}", parameters, write=False, seconds=600)
                for query, parameters in map(Pull.statement, pulls)
            ]
            steps = [step for plan in plans for step in plan.rows]
            yield {
                "Seconds": statistics.median(times),
                "Database hits": sum(hits for *_, hits in steps),
            }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tweets", type=int, default=TWEETS)
    rows = parser.parse_args().tweets
    posts = pl.read_csv(data() / "events" / "bitcoin-2018.csv.zst", n_rows=rows, infer_schema=False)
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        workspace.run(posts, slot="1h")
        ours, plain = first_loads(workspace)
        slot = sorted(workspace.slot_sizes())[1]
        model = Part({TWEET: workspace.store.read(TWEET, slots=[slot]).drop("slot")}, slot)
    size = min(250, len(model.rows[TWEET]))
    one, hundred = pulling(model, size)
    publish(
        "neo4j_loading",
        "Loading Neo4j",
        f"On {rows:,} rows of bitcoin-2018, `neo4j start` is timed whole, with the server's start and its indexes. The "
        f"peer sends a running server batches of {BATCH:,}, and only the tweets and their word graph. CPU time "
        "includes the server's.",
        table([ours, plain]),
        f"Reading one slot of {size:,} tweets takes {one['Database hits']:,} database hits when it is alone, and "
        f"{hundred['Database hits']:,} among 100 shifted copies, in {hundred['Seconds'] / one['Seconds']:.1f} times "
        "the time.",
    )


if __name__ == "__main__":
    main()
