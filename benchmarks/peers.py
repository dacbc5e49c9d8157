"""What a user could run instead, each from a CSV file to every post's cluster.

`python -m benchmarks.peers TOOL POSTS COUNT OUT` writes a column for each setting that one fit gives.
Each tool imports its own libraries, so that no other pays for them.
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

ENCODER = "Xenova/all-MiniLM-L6-v2"
"""BERTopic's default encoder, exported to ONNX."""
BATCH = 16
SWEEPS = 1_000

Words = Callable[[pl.DataFrame], list[list[str]]]


def plain_words(posts: pl.DataFrame) -> list[list[str]]:
    from sklearn.feature_extraction.text import CountVectorizer

    split = CountVectorizer(stop_words="english").build_analyzer()
    return [split(text) for text in posts["text"].str.replace_all(r"https?://\S+|^RT @\w+", " ")]


def our_words(posts: pl.DataFrame) -> list[list[str]]:
    from benchmarks.labelled import with_words

    return with_words(posts)["words"].to_list()


def times(posts: pl.DataFrame, count: int) -> list[ArrayLike]:
    from sklearn.cluster import KMeans

    seconds = posts["time"].str.to_datetime(time_zone="UTC").dt.epoch("s").to_numpy()
    return [KMeans(count, n_init=3, random_state=0).fit_predict((seconds - seconds.min())[:, None])]


def kmeans(posts: pl.DataFrame, count: int) -> list[ArrayLike]:
    from benchmarks.bare_script import clusters

    return [clusters(posts["text"].to_list(), count)]


def nmf(words: Words, posts: pl.DataFrame, count: int) -> list[ArrayLike]:
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import TfidfVectorizer

    weights = TfidfVectorizer(analyzer=list, min_df=2, max_df=0.95).fit_transform(words(posts))
    return [NMF(count, init="nndsvda", random_state=0).fit_transform(weights).argmax(axis=1)]


def lda(words: Words, posts: pl.DataFrame, count: int) -> list[ArrayLike]:
    import tomotopy

    model, texts = tomotopy.LDAModel(k=count, seed=0), words(posts)
    for own in filter(None, texts):
        model.add_doc(own)
    model.train(SWEEPS, workers=1)
    best = (np.argmax(document.get_topic_dist()) for document in model.docs)
    return [[next(best) if own else -1 for own in texts]]


def encode(texts: list[str]) -> NDArray:
    """Encode each distinct text once, in batches of like length."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    tokenizer.enable_truncation(256)
    tokenizer.enable_padding()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # More threads cost more CPU time.
    model = onnxruntime.InferenceSession(hf_hub_download(ENCODER, "onnx/model.onnx"), options)
    distinct, vectors = sorted(dict.fromkeys(texts), key=len), {}
    for start in range(0, len(distinct), BATCH):
        batch = distinct[start : start + BATCH]
        ids, mask = np.array(
            [(own.ids, own.attention_mask) for own in tokenizer.encode_batch(batch)]
        ).swapaxes(0, 1)
        tokens = model.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * mask})[0]
        summed = (tokens * mask[..., None]).sum(axis=1)
        vectors.update(zip(batch, summed / np.linalg.norm(summed, axis=1, keepdims=True), strict=True))
    return np.array([vectors[text] for text in texts], np.float32)


def bertopic(posts: pl.DataFrame, count: int) -> list[ArrayLike]:
    """Give its own topics, and those merged down to the count. Outliers go to the nearest topic."""
    from bertopic import BERTopic

    texts, model = posts["text"].to_list(), BERTopic()
    vectors = encode(texts)

    def placed() -> list[int]:
        if -1 not in model.topics_:
            return list(model.topics_)
        return model.reduce_outliers(texts, model.topics_, strategy="embeddings", embeddings=vectors)

    model.fit(texts, vectors)
    own = placed()
    model.reduce_topics(texts, count + 1)  # It counts the outliers as a topic.
    return [own, placed()]


TOOLS: dict[str, Callable[[pl.DataFrame, int], list[ArrayLike]]] = {
    "times": times,
    "kmeans": kmeans,
    "nmf": partial(nmf, plain_words),
    "nmf-our-words": partial(nmf, our_words),
    "lda": partial(lda, plain_words),
    "lda-our-words": partial(lda, our_words),
    "bertopic": bertopic,
}

if __name__ == "__main__":
    tool, source, count, out = sys.argv[1:]
    found = TOOLS[tool](pl.read_csv(source, infer_schema=False), int(count))
    pl.DataFrame([np.asarray(column) for column in found]).write_csv(out)
