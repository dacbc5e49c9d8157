"""How fast files are read, and whether the memory of `topictide ingest` grows with the file."""

import os

os.environ["POLARS_MAX_THREADS"] = "1"  # the peers have one thread

import bz2
import csv
import json
import tempfile
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

import polars as pl

from benchmarks.harness import data, program, publish, span, timed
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


def race(path: Path, peer: Callable[[Path], int], repeats: int) -> float:
    """Return the peer's CPU time as a multiple of ours."""
    runs = [(timed(lambda: read(path)), timed(lambda: peer(path))) for _ in range(repeats)]
    assert all(ours.value == theirs.value for ours, theirs in runs), "both must find the same tweets"
    ours, theirs = (min(run.cpu for run in side) for side in zip(*runs, strict=True))
    return theirs / ours


def speed(folder: Path, bitcoin: pl.DataFrame) -> str:
    stream = b"".join(
        bz2.decompress(path.read_bytes()) for path in sorted(data().glob("events/stream-2013-*"))
    )
    records = (json.loads(line) for line in stream.splitlines() if line.strip())
    unescaped = "".join(json.dumps(one, ensure_ascii=False, separators=(",", ":")) + "\n" for one in records)
    ratios, path = [], folder / "stream.jsonl"
    for content in (stream, unescaped.encode()):
        path.write_bytes(content * STREAM_COPIES)
        ratios.append(race(path, json_loop, REPEATS))
    bitcoin.write_csv(path := folder / "bitcoin.csv")
    return (
        f"On one thread, v1.1 JSON Lines are read {span(ratios, '.1f')} times as fast as by a `json.loads` loop that "
        f"only picks the same fields (stream-2013, repeated {STREAM_COPIES} times). bitcoin-2018's CSV is read "
        f"{race(path, csv_loop, 1):.1f} times as fast as by `csv` and `strptime`."
    )


def memory(folder: Path, bitcoin: pl.DataFrame) -> str:
    ordered = bitcoin.sort(pl.col("CreatedAt").str.to_datetime(TWITTER_TIME), maintain_order=True)

    def peaks(height: int) -> Iterator[float]:
        for shuffle in (False, True):
            ordered.head(height).sample(fraction=1, shuffle=shuffle, seed=0).write_csv(
                path := folder / "posts.csv"
            )
            yield program("ingest", path, "-w", folder / f"{shuffle} {height}", "--slot", "1h").mib / 1024

    return (
        f"Sorted or shuffled, `ingest` and its workers peak at {span(peaks(ordered.height // 10), '.1f')} GiB on a "
        f"tenth of that file, and {span(peaks(ordered.height), '.1f')} GiB on all of it."
    )


def main() -> None:
    bitcoin = pl.read_csv(data("events/bitcoin-2018.csv.zst"), infer_schema=False)
    with tempfile.TemporaryDirectory() as folder:
        publish("reading", "Reading", speed(Path(folder), bitcoin), memory(Path(folder), bitcoin))


if __name__ == "__main__":
    main()
