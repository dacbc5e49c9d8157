"""Clusters of tweet vectors over the whole corpus. Each cluster is a topic in every slot that it reaches."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from analytics.embedding.clusters import Clusters, distinctiveness, find_clusters, to_topics
from analytics.embedding.fasttext import word_vectors
from analytics.embedding.settings import PAPER, EmbeddingSettings
from analytics.embedding.sweep import counts_to_try, sweep
from analytics.embedding.umap import lay_out
from analytics.embedding.vectors import Vectors, text_vectors
from analytics.features import ranked
from analytics.topics import Topics
from graphstore.frames import flattened, numbered
from graphstore.schema.clusters import CLUSTER, POINT, VECTOR, WORD_VECTOR
from graphstore.schema.tables import Table
from topictide.core.progress import log, progress
from topictide.core.settings import RunSettings
from topictide.topics.fitting import CorpusTopics
from topictide.topics.matrices import SlotMatrices
from topictide.topics.selection import SlotData, matrices_of
from topictide.topics.sentence_models import encode

REPRESENTATIVES = 15
EDGE = 0.02
"""The share of a cluster's texts that lie beyond its edge."""


def find_all(slots: Sequence[SlotData], settings: RunSettings) -> CorpusTopics:
    chosen = replace(PAPER if settings.preset else EmbeddingSettings(), topics=settings.topics)
    tweets = pl.concat(slot.tweets for slot in slots)
    corpus = matrices_of(tweets)
    text = corpus.tweets.text
    originals = tweets[np.unique(text, return_index=True)[1]]
    vectors, model = _embed(corpus, originals, settings, chosen)
    if not (placed := np.linalg.norm(vectors, axis=1) > 0).any():
        return CorpusTopics([Topics.none(slot.matrices.tweets) for slot in slots])
    # Sums come out the same only on a fixed number of threads.
    with threadpool_limits(1):
        count, swept = _choose_count(corpus.tweets.counts[placed], vectors[placed], chosen, settings.seed)
        clusters = find_clusters(vectors, count, settings.seed)
        places = np.zeros((len(vectors), 2))
        places[placed] = lay_out(vectors[placed], settings.seed)
    distinctive, topics, stop = distinctiveness(corpus.tweets.counts, clusters), [], 0
    points: dict[datetime, dict[Table, pl.DataFrame]] = {}
    for slot in slots:
        start, stop = stop, stop + slot.tweets.height
        found = to_topics(corpus.tweets, distinctive, clusters, slice(start, stop))
        columns = corpus.vocabulary.search_sorted(slot.matrices.vocabulary).to_numpy()
        topics.append(replace(found, words=found.words[:, columns]))
        own = text[start:stop]
        x, y = places[own].round(3).T
        rows = slot.tweets.select("id", cluster=clusters.cluster[own] + 1, x=x, y=y)
        points[slot.slot] = {POINT: POINT.conform(rows.filter(pl.col("cluster") > 0))}
    return CorpusTopics(
        topics, {CLUSTER: _cluster_rows(clusters, originals["id"]), WORD_VECTOR: model}, swept, points
    )


def _embed(
    corpus: SlotMatrices, texts: pl.DataFrame, settings: RunSettings, chosen: EmbeddingSettings
) -> tuple[Vectors, pl.DataFrame]:
    """Return a vector for each distinct text, which is zero if it has no known word, and the words' vectors."""
    counts = corpus.tweets.counts
    if settings.model:
        return encode(settings.model, texts["text"]) * (np.diff(counts.indptr) > 0)[
            :, None
        ], WORD_VECTOR.empty()
    log.info("Training FastText on %s distinct texts.", f"{len(texts):,}")
    tokens, _ = numbered(flattened(texts["units"])[1])
    words = word_vectors(counts, tokens, corpus.vocabulary.to_list(), chosen, settings.seed)
    model = pl.DataFrame({"id": corpus.vocabulary, "vector": pl.Series(words).cast(VECTOR)})
    return text_vectors(counts, words), model.filter(np.linalg.norm(words, axis=1) > 0)


def _choose_count(
    counts: csr_array, vectors: Vectors, settings: EmbeddingSettings, seed: int
) -> tuple[int, dict[str, Any]]:
    """Return the number of clusters, and the sweep for the catalog. A cheap sweep is run even if overruled."""
    if len(vectors) < 2 or (settings.topics and settings.lda):
        return settings.topics or 1, {}
    tried = counts_to_try(len(vectors), settings)
    fits = len(tried) * settings.repeats
    if settings.lda:
        log.info("The paper's sweep fits LDA %s times, which can take hours. --topics skips it.", f"{fits:,}")
    with progress("Sweeping topic counts", "fits", fits) as advance:
        swept = sweep(counts, vectors, tried, settings, seed, advance)
    suggested = swept.choose(settings)
    if not settings.topics:
        log.info("Coherence suggests %s topics. --topics chooses another number.", suggested)
    curve = {
        "topics": tried.tolist(),
        "scores": swept.scores.round(4).tolist(),
        "trusted": swept.trusted.tolist(),
        "suggested": suggested,
    }
    return settings.topics or suggested, {"sweep": curve}


def _cluster_rows(clusters: Clusters, ids: pl.Series) -> pl.DataFrame:
    texts, count = np.flatnonzero(clusters.cluster >= 0), len(clusters.centres)
    nearest: list[NDArray] = ranked(
        clusters.cluster[texts], texts, clusters.cosine[texts].astype(np.float64)
    ).by_topic(count)
    return pl.DataFrame(
        {
            "id": [str(number) for number in range(1, count + 1)],
            "cluster": np.arange(1, count + 1),
            "dispersion": clusters.dispersion.round(6),
            "edge": [float(np.quantile(clusters.cosine[own], EDGE)) if len(own) else 1.0 for own in nearest],
            "centre": pl.Series(clusters.centres).cast(VECTOR),
            "representatives": [ids.gather(own[:REPRESENTATIVES]).to_list() for own in nearest],
        }
    )
