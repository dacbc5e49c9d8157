"""The fastest thing that a user could write for bitcoin-2018: tf-idf and k-means on each slot, in two processes."""

import sys

import loky
import polars as pl
from sklearn.cluster import MiniBatchKMeans
from sklearn.feature_extraction.text import TfidfVectorizer

TOPICS = 50


def clusters(texts: list[str]) -> list[int]:
    vectors = TfidfVectorizer(stop_words="english", min_df=2).fit_transform(texts)
    return MiniBatchKMeans(min(TOPICS, len(texts)), random_state=0).fit_predict(vectors).tolist()


if __name__ == "__main__":
    path, width = sys.argv[1:]
    posts = pl.read_csv(path, infer_schema=False).unique("ID").drop_nulls(["CreatedAt", "Text"])
    times = pl.col("CreatedAt").str.to_datetime("%a %b %d %H:%M:%S %z %Y")
    slots = posts.group_by(times.dt.truncate(width)).agg(text="Text")
    workers = loky.get_reusable_executor(2, env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"})
    print(sum(map(len, workers.map(clusters, slots["text"].to_list()))))
