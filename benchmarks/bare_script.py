"""The fastest thing that a user could write: tf-idf and k-means on each slot, in two processes."""

import argparse
from functools import partial

import loky
import polars as pl
from sklearn.cluster import MiniBatchKMeans
from sklearn.feature_extraction.text import TfidfVectorizer

TOPICS = 50


def clusters(texts: list[str], count: int = TOPICS, japanese: bool = False) -> list[int]:
    words: dict = {"stop_words": "english"}
    if japanese:
        import fugashi

        texts, words = list(map(fugashi.Tagger("-Owakati").parse, texts)), {"analyzer": str.split}
    try:
        vectors = TfidfVectorizer(min_df=2, **words).fit_transform(texts)
    except ValueError:  # No word is in two texts.
        return [0] * len(texts)
    return MiniBatchKMeans(min(count, len(texts)), random_state=0).fit_predict(vectors).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="CSV, or JSON Lines")
    parser.add_argument("width", help="of a slot, such as 2h")
    parser.add_argument("--columns", nargs=3, default=["id", "time", "text"], metavar=("ID", "TIME", "TEXT"))
    parser.add_argument("--time-format")
    parser.add_argument("--topics", type=int, default=TOPICS)
    parser.add_argument("--japanese", action="store_true")
    parser.add_argument("--out", help="a CSV file for each id's slot and cluster")
    given = parser.parse_args()

    if ".jsonl" in given.file:
        posts = pl.read_ndjson(given.file, schema=dict.fromkeys(given.columns, pl.String))
    else:
        posts = pl.read_csv(given.file, infer_schema=False, columns=given.columns)
    posts = posts.select(**dict(zip(("id", "time", "text"), given.columns, strict=True)))
    slot = pl.col("time").str.to_datetime(given.time_format, time_zone="UTC").dt.truncate(given.width)
    posts = posts.unique("id", maintain_order=True).drop_nulls()
    slots = posts.group_by(slot=slot, maintain_order=True).agg("id", "text")
    workers = loky.get_reusable_executor(2, env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"})
    fit = partial(clusters, count=given.topics, japanese=given.japanese)
    found = pl.Series("cluster", list(workers.map(fit, slots["text"].to_list())))
    if given.out:
        slots.select("id", "slot", found).explode("id", "cluster").write_csv(given.out)
    print(found.list.len().sum())


if __name__ == "__main__":
    main()
