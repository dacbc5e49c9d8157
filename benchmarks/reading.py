"""How fast files are read, and whether the memory of `topictide ingest` grows with the file."""

import os

os.environ["POLARS_MAX_THREADS"] = "1"  # the peers have one thread

import bz2
import csv
import json
import tempfile
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import polars as pl

from benchmarks.harness import data, program, publish, table, timed
from topictide.readers import ReadOptions, expand, pieces

REPEATS = 5
STREAM_COPIES = 10
TWITTER_TIME = "%a %b %d %H:%M:%S %z %Y"


def read(path: Path) -> int:
    return sum(piece().tweets.height for source in expand(path) for piece in pieces(source, ReadOptions()))


def json_loop(path: Path) -> int:
    """Pick out the same fields, and leave times, entities and languages as they are."""
    count, rows = 0, []
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            if not line.strip() or "user" not in (tweet := json.loads(line)):
                continue
            original = tweet.get("retweeted_status")
            said, quoted = original or tweet, tweet.get("quoted_status")
            entities = said.get("extended_tweet", said)["entities"]
            rows.append(
                (
                    tweet["id_str"],
                    tweet["created_at"],
                    tweet["user"]["id_str"],
                    tweet["user"]["screen_name"],
                    said.get("extended_tweet", said).get("full_text") or said["text"],
                    tweet.get("lang"),
                    original and original["id_str"],
                    original and original["user"]["id_str"],
                    original and original["user"]["screen_name"],
                    tweet.get("in_reply_to_status_id_str"),
                    tweet.get("in_reply_to_user_id_str"),
                    tweet.get("in_reply_to_screen_name"),
                    quoted and (quoted["id_str"], quoted["user"]["id_str"], quoted["user"]["screen_name"]),
                    [one["id_str"] for one in entities["user_mentions"]],
                    [one["screen_name"] for one in entities["user_mentions"]],
                    [one["expanded_url"] for one in entities["urls"]],
                    said.get("retweet_count"),
                    said.get("favorite_count"),
                    tweet["user"]["followers_count"],
                )
            )
            if len(rows) == 5_000:  # hand rows on in batches, as the reader does
                count, rows = count + len(rows), []
    return count + len(rows)


def csv_loop(path: Path) -> int:
    with path.open(encoding="utf-8", newline="") as lines:
        rows = (
            (row["ID"], datetime.strptime(row["CreatedAt"], TWITTER_TIME), row["UserName"], row["Text"])
            for row in csv.DictReader(lines)
        )
        return sum(1 for _ in rows)


def race(
    name: str, path: Path, peer_name: str, peer: Callable[[Path], int], repeats: int
) -> dict[str, object]:
    runs = [(timed(lambda: read(path)), timed(lambda: peer(path))) for _ in range(repeats)]
    assert all(ours.value == theirs.value for ours, theirs in runs), "both must find the same tweets"
    ours, theirs = (min(run.cpu for run in side) for side in zip(*runs, strict=True))
    return {
        "File": name,
        "MB": path.stat().st_size // 10**6,
        "Tweets": runs[0][0].value,
        "topictide, s": ours,
        "Peer": peer_name,
        "Peer, s": theirs,
        "Times as fast": theirs / ours,
    }


def speed(folder: Path, bitcoin: pl.DataFrame) -> list[dict[str, object]]:
    stream = b"".join(
        bz2.decompress(path.read_bytes()) for path in sorted(data().glob("events/stream-2013-*"))
    )
    records = (json.loads(line) for line in stream.splitlines() if line.strip())
    unescaped = "".join(json.dumps(one, ensure_ascii=False, separators=(",", ":")) + "\n" for one in records)
    rows = []
    for name, content in {"as streamed": stream, "saved again as UTF-8": unescaped.encode()}.items():
        path = folder / "stream.jsonl"
        path.write_bytes(content * STREAM_COPIES)
        rows.append(race(f"v1.1 JSON Lines, {name}", path, "`json.loads` loop", json_loop, REPEATS))
    bitcoin.write_csv(path := folder / "bitcoin.csv")
    return [*rows, race("bitcoin-2018 CSV", path, "`csv` and `strptime` loop", csv_loop, 1)]


def memory(folder: Path, bitcoin: pl.DataFrame) -> list[dict[str, object]]:
    ordered = bitcoin.sort(pl.col("CreatedAt").str.to_datetime(TWITTER_TIME), maintain_order=True)
    rows: list[dict[str, object]] = []
    for order in ("sorted by time", "shuffled"):
        peaks = {}
        for height in (ordered.height // 10, ordered.height):
            posts, path = ordered.head(height), folder / "posts.csv"
            (posts.sample(fraction=1, shuffle=True, seed=0) if order == "shuffled" else posts).write_csv(path)
            workspace = folder / f"{order} {height}"
            peaks[f"{height:,} rows, MiB"] = program("ingest", path, "-w", workspace, "--slot", "1h").mib
        small, large = peaks.values()
        rows.append({"Order": order, **peaks, "Ratio": large / small})
    return rows


def main() -> None:
    bitcoin = pl.read_csv(data() / "events/bitcoin-2018.csv.zst", infer_schema=False)
    with tempfile.TemporaryDirectory() as folder:
        speeds, peaks = speed(Path(folder), bitcoin), memory(Path(folder), bitcoin)
    publish(
        "reading",
        "Reading",
        "## Speed",
        f"CPU seconds of one thread on uncompressed files; for JSON, the best of {REPEATS} alternating runs on "
        f"{STREAM_COPIES} copies of stream-2013. topictide's time includes checking the encoding, parsing times, "
        "decoding entities and building data frames, and for the CSV a first pass that looks for rounded ids. "
        "The JSON peer only picks out the same fields.",
        table(speeds),
        "## Memory",
        "Peak resident memory of `topictide ingest --slot 1h` and its workers together, on "
        "the first tenth of bitcoin-2018 and on all of it. It includes finding words and writing slots.",
        table(peaks),
    )


if __name__ == "__main__":
    main()
