"""`classify`: the topics of new texts, from a stored run."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphstore.schema.clusters import CLUSTER, WORD_VECTOR
from graphstore.schema.topics import HAS_WORD
from topictide.core.errors import TopictideError
from topictide.core.progress import log
from topictide.core.runs import consistent, find_run
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.queries.topics import lineage_rows, topic_clusters, topic_rows
from topictide.queries.tweets import OWN_ID
from topictide.readers import ReadOptions
from topictide.readers.texts import without_surrogates
from topictide.words import Lexicon, tokenise

if TYPE_CHECKING:
    from scipy.sparse import csr_array


NONE = "none"
LEAST_CONFIDENCE = 0.2
EDGE_FALL = 4
"""The power with which confidence falls outside a cluster."""
MODEL_EDGE = 0.5
"""A pretrained model's cosines mean the same in any corpus. From this one up, a text is inside the tightest cluster."""


def classify(
    workspace: Stores,
    texts: str | Iterable[str] = (),
    *,
    file: str | Path | None = None,
    run: str | None = None,
    lang: str | None = None,
    least: float = LEAST_CONFIDENCE,
) -> pl.DataFrame:
    """Give each text its `lineage`, that lineage's `label` and most fitting `topic`, and a `confidence`.

    Below the `least` confidence, those are "none". A `file` holds posts, or a text on each line if it ends in
    .txt or is `-`. Nothing is stored.

    >>> workspace.classify("Knitting socks tonight")["lineage"].to_list()
    ['none']
    """
    if not 0 <= least <= 1:
        raise TopictideError("--least must be from 0 to 1.")
    given = [without_surrogates(text or "") for text in ([texts] if isinstance(texts, str) else texts)]
    if bool(given) == bool(file):
        raise TopictideError("Give either texts or a file.\nA file is named with --file.")
    posts = _read(file) if file else pl.DataFrame({"text": given})
    return _classify(workspace, posts, run, lang, least)


def _read(file: str | Path) -> pl.DataFrame:
    from topictide.readers import expand, pieces

    sources = expand([file])
    if str(file) != "-" and ".txt" not in Path(file).suffixes:
        batches = [piece() for source in sources for piece in pieces(source, ReadOptions())]
        if rejected := sum(batch.rejected.height for batch in batches):
            log.warning("%s records of %s cannot be read as posts, and are left out.", f"{rejected:,}", file)
        posts = [batch.tweets.select(OWN_ID.alias("id"), "text", "source_lang") for batch in batches]
        return pl.concat(posts) if posts else pl.DataFrame(schema={"text": pl.String})
    with sources[0].open() as stream:
        try:
            lines = stream.read().decode("utf-8-sig").splitlines()
        except UnicodeDecodeError as error:
            raise TopictideError(f"{sources[0].name} is not UTF-8 text.\nSave it again as UTF-8.") from error
    return pl.DataFrame({"text": lines}, {"text": pl.String})


@consistent
def _classify(
    workspace: Stores, posts: pl.DataFrame, run: str | None, lang: str | None, least: float
) -> pl.DataFrame:
    from analytics.classifying import best_topics, pool, text_shares
    from topictide.topics.selection import with_units

    row, store, lexicon = find_run(workspace, run), workspace.store, Lexicon.stored(workspace)
    run, settings = row["run"], RunSettings.restore(row["settings"])
    topics = topic_rows(workspace, run)
    if topics.is_empty() or posts.is_empty():
        lacking = "There is no text to classify." if topics.height else f"Run {run} has no topics."
        raise TopictideError(f"{lacking}\nName another {'file' if topics.height else 'run'}.")
    stated = pl.col("source_lang") if not lang and "source_lang" in posts else pl.lit(lang, pl.String)
    posts = posts.with_columns(source_lang=stated)
    words_of_posts = tokenise(
        posts["text"], posts["source_lang"], lexicon, pl.zeros(posts.height, eager=True)
    )
    tweets = with_units(store, posts.with_columns(words_of_posts), settings, lexicon)
    units = tweets["units"].list.unique()

    held = store.read(HAS_WORD, run=run, columns=["topic", "word", "weight"])
    vocabulary = held["word"].unique().sort()
    words = _matrix(
        _places(held["topic"], topics["topic"]), held["word"], held["weight"], topics.height, vocabulary
    )
    sizes = topics["texts"].to_numpy().astype(float)
    shares = text_shares(_counts(units, vocabulary), units.list.len().to_numpy(), words, sizes)
    if settings.method == "embedding":
        clusters = topic_clusters(lambda table: store.read(table, run=run))
        group = topics.join(clusters, on="topic", maintain_order="left")["cluster"].to_numpy() - 1
        chosen, confidence = _nearest_clusters(workspace, run, settings, tweets)
    else:
        group = topics["lineage"].rank("dense").to_numpy().astype(int) - 1
        totals = topics.group_by("lineage").agg(pl.sum("texts")).sort("lineage")["texts"].to_numpy()
        chosen, confidence = best_topics(shares, pool(words, sizes, group), totals)
    best = topics[best_topics(shares, words, sizes, (chosen, group))[0]].select("topic", "lineage")
    named = best.join(
        lineage_rows(workspace, run).select("lineage", "label"), on="lineage", maintain_order="left"
    )
    related = (pl.col("confidence") >= least) & (pl.col("confidence") > 0)
    return (
        posts.drop("source_lang")
        .with_columns(*named, confidence=confidence.round(3))
        .with_columns(
            pl.when(related).then(name).otherwise(pl.lit(NONE)).alias(name) for name in named.columns
        )
    )


def _nearest_clusters(
    workspace: Stores, run: str, settings: RunSettings, tweets: pl.DataFrame
) -> tuple[NDArray, NDArray]:
    """Return each tweet's cluster, from 0, and the confidence.

    That is its cosine with the centre, less for words that the model lacks and for lying beyond the edge.
    """
    from analytics.embedding.vectors import nearest, text_vectors
    from topictide.topics.sentence_models import encode

    def array(vectors: pl.Series) -> NDArray:
        return vectors.list.to_array(len(vectors[0])).to_numpy().astype(np.float32)

    clusters = workspace.store.read(CLUSTER, run=run)
    lengths = tweets["units"].list.len().to_numpy()
    if settings.model:
        vectors, known = encode(settings.model, tweets["text"]), lengths > 0
    else:
        model = workspace.store.read(WORD_VECTOR, run=run)
        counts = _counts(tweets["units"], model["id"])
        vectors, known = text_vectors(counts, array(model["vector"])), counts.sum(axis=1) / (lengths + 0.5)
    chosen, cosines = nearest(vectors, array(clusters["centre"]))
    inside = (
        cosines / clusters["edge"].to_numpy()[chosen].clip(1e-6, MODEL_EDGE if settings.model else 1)
    ).clip(0, 1)
    return chosen, cosines.clip(0, 1) * known**2 * inside**EDGE_FALL


def _places(values: pl.Series, among: pl.Series) -> pl.Series:
    """Return each value's place among distinct ones, or null."""
    return values.cast(pl.Enum(among), strict=False).to_physical().cast(pl.Int64)


def _counts(units: pl.Series, vocabulary: pl.Series) -> csr_array:
    each = units.to_frame("unit").with_row_index().explode("unit")
    return _matrix(each["index"], each["unit"], pl.ones(each.height, eager=True), len(units), vocabulary)


def _matrix(
    rows: pl.Series, words: pl.Series, values: pl.Series, height: int, vocabulary: pl.Series
) -> csr_array:
    """Words that the vocabulary lacks are left out."""
    from scipy.sparse import csr_array

    row, column, value = pl.DataFrame(
        {"row": rows, "column": _places(words, vocabulary), "value": values}
    ).drop_nulls()
    return csr_array((value.to_numpy(), (row.to_numpy(), column.to_numpy())), (height, len(vocabulary)))
