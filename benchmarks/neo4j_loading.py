"""Loading real slots into Neo4j beside plain UNWIND … MERGE, and pulling one slot among many."""

import argparse
import json
import statistics
import tempfile
from datetime import timedelta
from pathlib import Path

import polars as pl
import psutil

from benchmarks.harness import data, publish, table, timed
from graphstore.neo4j.querying import ask
from graphstore.neo4j.reading import Pull
from graphstore.schema import corpus
from graphstore.schema.corpus import COOCCURS, OCCURS, SLOT, TWEET, USED
from graphstore.store import Part
from tests.servers import SCRIPT, own_pair
from topictide import Workspace
from topictide.corpus.slot_graph import slot_graph

TWEETS = 100_000
WARM_UP_SLOTS = 4
BATCH = 10_000
PULLS = 15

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


def real_parts(rows):
    posts = pl.read_csv(data() / "events" / "bitcoin-2018.csv.zst", n_rows=rows, infer_schema=False)
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        workspace.ingest(posts, slot="1h", jobs=1)
        read = workspace.store.read
        return [
            Part({kind: read(kind, slots=[slot]).drop("slot") for kind in corpus.TABLES}, slot)
            for slot in workspace.slot_sizes()
        ]


def load_plainly(store, parts):
    with store.connection.session(write=True) as session:
        for part in parts:
            for kind, rows in part.rows.items():
                query = f"WITH datetime($slot) AS slot UNWIND $rows AS row {PLAIN[kind]}"
                for batch in rows.with_columns(pl.col(pl.Datetime).dt.to_string("iso:strict")).iter_slices(
                    BATCH
                ):
                    session.run(query, slot=part.slot.isoformat(), rows=batch.to_dicts()).consume()


def load(store, parts):
    store.write(parts)


def server_home(pair):
    record = SCRIPT.parent.parent / ".servers" / f"{pair.name}.json"
    return Path(json.loads(record.read_text())["folder"], "neo4j")


def with_server_cpu(pair, work):
    """Return the wall seconds of some work, and the CPU seconds of client and server together."""
    server = psutil.Process(int((server_home(pair) / "pid").read_text()))
    before = sum(server.cpu_times()[:2])
    measured = timed(work)
    return measured.wall, measured.cpu + sum(server.cpu_times()[:2]) - before


def count(parts, *kinds):
    return sum(len(part.rows[kind]) for part in parts for kind in kinds)


def loading(name, loader, parts):
    measured = parts[WARM_UP_SLOTS:]
    with own_pair() as pair:
        with pair.open_graph() as store:
            loader(store, parts[:WARM_UP_SLOTS])
            wall, cpu = with_server_cpu(pair, lambda: loader(store, measured))
            for kind in corpus.TABLES:
                assert store.read(kind).drop("slot").equals(pl.concat(part.rows[kind] for part in parts))
        pair.restart("graph")  # recovery writes every page to the store's files
        files = (server_home(pair) / "data" / "databases" / "neo4j").rglob("*")
        size = sum(file.stat().st_size for file in files if file.is_file())
    return {
        "Loader": name,
        "Seconds": wall,
        "CPU seconds": cpu,
        "Tweets/s": count(measured, TWEET) / wall,
        "Edges/s": count(measured, TWEET, USED, COOCCURS, OCCURS) / wall,
        "Bytes per tweet": size / count(parts, TWEET),
    }


def pulling(model, size):
    def shifted(hours):
        tweets = model.rows[TWEET].head(size)
        tweets = tweets.with_columns(pl.col("id") + f"-{hours}", pl.col("time") + timedelta(hours=hours))
        return slot_graph(model.slot + timedelta(hours=hours), tweets)

    def pull():
        return [store.read(kind, slots=[model.slot]) for kind in corpus.TABLES]

    with own_pair() as pair, pair.open_graph() as store:
        for hours in (range(1), range(1, 100)):
            store.write([shifted(hour) for hour in hours])
            times = [with_server_cpu(pair, pull) for _ in range(2 * PULLS)][PULLS:]
            pulls = [Pull(kind, list(kind.columns), slots=[model.slot]) for kind in corpus.TABLES]
            plans = [
                ask(store.connection, f"PROFILE {query}", parameters, write=False, seconds=600)
                for query, parameters in map(Pull.statement, pulls)
            ]
            steps = [step for plan in plans for step in plan.rows]
            leaves = {operator for operator, *_ in steps if "Seek" in operator or "Scan" in operator}
            yield {
                "Slots stored": hours.stop,
                "Seconds": statistics.median(wall for wall, _ in times),
                "CPU seconds": statistics.median(cpu for _, cpu in times),
                "Database hits": sum(hits for *_, hits in steps),
                "PROFILE starts from": ", ".join(sorted(leaves)),
            }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tweets", type=int, default=TWEETS)
    rows = parser.parse_args().tweets
    parts = real_parts(rows)
    ours, plain = loading("topictide", load, parts), loading("`UNWIND … MERGE`", load_plainly, parts)
    size = min(rows // 400, len(parts[1].rows[TWEET]))
    one, hundred = pulling(parts[1], size)
    measured = parts[WARM_UP_SLOTS:]
    publish(
        "neo4j_loading",
        "Loading and pulling slots in Neo4j",
        "## Loading",
        f"The first {rows:,} rows of the bitcoin set, in slots of an hour. Each loader gets a new server from "
        f"`scripts/servers` with the same constraints and indexes, and warms it up on {WARM_UP_SLOTS} slots. The "
        f"other {len(measured)} are timed: {count(measured, TWEET):,} tweets and "
        f"{count(measured, TWEET, USED, COOCCURS, OCCURS):,} edges. The peer sends batches of {BATCH:,} rows "
        "through the same driver. Both graphs are read back and must equal the input. CPU seconds are those of "
        "client and server together. Bytes are the store's files and indexes, without the transaction log.",
        table([ours, plain]),
        f"topictide is {plain['Seconds'] / ours['Seconds']:.1f}× as fast by the clock, and "
        f"{plain['CPU seconds'] / ours['CPU seconds']:.1f}× by CPU time. The target is 3×.",
        "## Pulling",
        f"All tables of a slot of {size:,} tweets are read; the median of {PULLS} pulls after as many "
        "to warm up. The other 99 slots repeat its authors and words, so each of those has 100 times the edges.",
        table([one, hundred]),
        f"With 100 slots a pull takes {hundred['Seconds'] / one['Seconds']:.2f}× as long. "
        "The target is at most 1.5×.",
    )


if __name__ == "__main__":
    main()
