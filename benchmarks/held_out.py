"""Labelled sets that had no part in choosing any constant, read from their published files.

The list was fixed before any score was seen. Tune nothing on them: that would spend them.
"""

import io
from collections.abc import Callable
from pathlib import Path

import polars as pl

from benchmarks.harness import data

TWITTER_TIME = "%a %b %d %H:%M:%S %z %Y"
TWITTER_EPOCH = 1_288_834_974_657
"""Milliseconds. A tweet's id, without its last 22 bits, counts from here."""


def files(name: str, pattern: str) -> list[Path]:
    return sorted(data(f"held-out/{name}").glob(pattern))


def read(path: str, **options: object) -> pl.DataFrame:
    return pl.read_csv(data(f"held-out/{path}"), infer_schema=False, **options)


def when(column: str, form: str = TWITTER_TIME) -> pl.Expr:
    return pl.col(column).str.to_datetime(form, time_zone="UTC")


def humaid() -> pl.DataFrame:
    posts = pl.concat(
        pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False).with_columns(
            label=pl.lit(path.stem)
        )
        for path in files("humaid", "*_test.tsv")
    )
    time = pl.from_epoch(pl.col("tweet_id").cast(pl.Int64) // 2**22 + TWITTER_EPOCH, "ms")
    return posts.select("label", id="tweet_id", time=time.dt.replace_time_zone("UTC"), text="tweet_text")


def crisisnlp() -> pl.DataFrame:
    # These files end their lines with a carriage return, and some bytes in them are not UTF-8.
    posts = pl.concat(
        pl.read_csv(io.StringIO(path.read_text("utf-8", "replace")), infer_schema=False)
        .rename(str.strip)
        .with_columns(label=pl.lit(path.stem))
        for path in files("crisisnlp", "*.csv")
    )
    return posts.select(
        "label",
        id=pl.col("tweet_id").str.strip_chars("'"),
        time=when("tweet_time"),
        author="tweet_author",
        text="tweet_text",
    )


def mediaeval() -> pl.DataFrame:
    return read("mediaeval-2016/posts_groundtruth.txt", separator="\t", quote_char=None).select(
        label=pl.col("image_id").str.replace(r"_\d.*", ""),
        id="post_id",
        time=when("timestamp"),
        author="username",
        text=pl.col("post_text").str.replace_all(r"\n", "\n", literal=True),
    )


def news_aggregator() -> pl.DataFrame:
    # The file is cut off in its last row.
    posts = read("news-aggregator/uci-news-aggregator.csv").drop_nulls("TIMESTAMP")
    time = pl.from_epoch(pl.col("TIMESTAMP").cast(pl.Int64), "ms").dt.replace_time_zone("UTC")
    return posts.select(label="STORY", id="ID", time=time, author="PUBLISHER", text="TITLE")


def sanders() -> pl.DataFrame:
    return read("sanders/full-corpus.csv").select(
        label="Topic", id="TweetId", time=when("TweetDate"), text="TweetText"
    )


def airlines() -> pl.DataFrame:
    return read("airlines/Tweets.csv").select(
        label="negativereason",
        id="tweet_id",
        time=when("tweet_created", "%Y-%m-%d %H:%M:%S %z"),
        author="name",
        text="text",
    )


def congress() -> pl.DataFrame:
    return read("congress-2016/tweet_crossfilter_data_through_nov10.csv").select(
        label="party",
        id="id_str",
        time=when("datecreated", "%Y-%m-%d %H:%M:%S"),
        author="screen_name",
        text="text",
    )


def trolls() -> pl.DataFrame:
    sides = pl.scan_csv(data("large/trolls-authors.csv"), infer_schema=False).select(
        author="author_id", label="account_category"
    )
    return (
        pl.scan_csv(data("large/trolls-2016-2018.csv"), infer_schema=False)
        .filter(pl.col("time").str.starts_with("2017-05"))
        .join(sides.filter(pl.col("label").is_in(["LeftTroll", "RightTroll"])), on="author")
        .with_columns(time=when("time", "%Y-%m-%d %H:%M:%S"))
        .collect()
    )


STORIES: dict[str, Callable[[], pl.DataFrame]] = {
    "humaid": humaid,
    "crisisnlp": crisisnlp,
    "mediaeval": mediaeval,
    "news-aggregator": news_aggregator,
    "sanders": sanders,
    "airlines": airlines,
}
SIDES: dict[str, Callable[[], pl.DataFrame]] = {"congress-2016": congress, "trolls-2017": trolls}


def read_held_out(name: str) -> pl.DataFrame:
    """Return `id`, `time`, `text`, `label` and perhaps `author`, in order of time, with each id once."""
    posts = (STORIES | SIDES)[name]().drop_nulls("text")
    return posts.unique("id", keep="first", maintain_order=True).sort("time", "id")
