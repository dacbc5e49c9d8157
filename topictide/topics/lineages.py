"""The lineages that a run's topics and transitions form."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from analytics.lineages import Transitions, chain, find_events
from analytics.salience import burstiness, is_stable, own_words, salience
from graphstore.schema.topics import LINEAGE, PART_OF
from topictide.topics.labels import label

LINEAGE_WORDS = 10


def build_lineages(
    topics: pl.DataFrame, transitions: pl.DataFrame, clusters: pl.DataFrame | None = None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return a run's LINEAGE and PART_OF rows, given all its TOPIC rows, with `slot`, and BECOMES rows.

    Topics that a method has put in one `cluster` make one lineage.
    """
    if topics.is_empty():
        return LINEAGE.empty(), PART_OF.empty()
    topics = topics.sort("slot", "rank")
    slot = topics["slot"].rle_id().to_numpy().astype(np.int64)
    links = _numbered(topics, transitions)
    top_words, vocabulary = _top_words(topics)
    if clusters is not None and clusters.height:
        grouped = topics.select(topic="id").join(clusters, on="topic", maintain_order="left").with_row_index()
        first = grouped.select(pl.min("index").over("cluster").cast(pl.Int64)).to_series().to_numpy()
    else:
        first = chain(slot, topics["texts"].to_numpy(), top_words, links)
    topics = topics.with_columns(
        lineage=topics["id"].str.replace(r"(\d+)$", "L${1}").gather(first),
        latest=slot == slot[-1],
        **vars(find_events(slot, first, links)),
    )
    lineage, voices = np.unique(first, return_inverse=True)[1], _voices(topics)
    words, bursty = own_words(lineage, voices, top_words), burstiness(slot, voices, top_words)
    stable = is_stable(lineage, slot, topics["tweets"].to_numpy())
    named = _best_words(words, vocabulary)
    described = _summarise(topics).with_columns(
        kind=pl.Series(["flash", "stable"]).gather(stable.astype(np.int64)),
        salience=salience(lineage, voices, topics["npmi"].to_numpy(), words, bursty).round(6),
        words=named,
        label=pl.Series([label(own) for own in named.to_list()]),
        hidden=False,
    )
    return LINEAGE.conform(described), PART_OF.conform(topics.select("lineage", topic="id", events=_events()))


def _numbered(topics: pl.DataFrame, transitions: pl.DataFrame) -> Transitions:
    ids = pl.Enum(topics["id"])
    source, target = (
        transitions[end].cast(ids).to_physical().to_numpy().astype(np.int64) for end in ("source", "target")
    )
    return Transitions(
        source, target, transitions["word_overlap"].to_numpy(), transitions["author_overlap"].to_numpy()
    )


def _top_words(topics: pl.DataFrame) -> tuple[csr_array, pl.Series]:
    """Return topics × words, with weights that fall with a word's place, and the word of each column."""
    lengths = topics["words"].list.len().to_numpy().astype(np.int64)
    words = topics["words"].filter(lengths > 0).explode()
    vocabulary = words.unique().sort()
    column = words.cast(pl.Enum(vocabulary)).to_physical().to_numpy().astype(np.int64)
    starts = np.concatenate([[0], lengths.cumsum()])
    place = np.arange(len(words)) - starts[:-1].repeat(lengths)
    return csr_array((1 / (place + 3), column, starts), (len(topics), len(vocabulary))), vocabulary


def _voices(topics: pl.DataFrame) -> np.ndarray:
    """Count the people who put each topic in their own words. Copies and loud accounts add nothing."""
    people = pl.min_horizontal("texts", pl.when(pl.col("authors") > 0).then("authors"))
    return topics.select(people * (1 - pl.col("top_author_share").fill_null(0) / 2)).to_series().to_numpy()


def _best_words(words: csr_array, vocabulary: pl.Series) -> pl.Series:
    scored = words.tocoo()
    ranked = vocabulary.gather(scored.col[np.lexsort((scored.col, -scored.data, scored.row))])
    lists = (
        ranked.to_frame("word").group_by(pl.Series("row", scored.row)).agg(pl.col("word").head(LINEAGE_WORDS))
    )
    rows = pl.DataFrame({"row": np.arange(words.shape[0], dtype=scored.row.dtype)})
    return rows.join(lists, on="row", how="left", maintain_order="left")["word"].fill_null([])


def _events() -> pl.Expr:
    happened = {
        "birth": pl.col("starts") & (pl.col("parents") == 0),
        "split": pl.col("parents") == 1,
        "merge": pl.col("absorbs") | (pl.col("parents") > 1),
        "return": pl.col("returns"),
        "end": pl.col("stops") & ~pl.col("latest"),
    }
    return pl.concat_list(
        pl.when(test).then(pl.lit(name)) for name, test in happened.items()
    ).list.drop_nulls()


def _summarise(topics: pl.DataFrame) -> pl.DataFrame:
    """Return each lineage's span, totals, origin and fate, in the order of their first topics."""
    totals = topics.group_by(id="lineage", maintain_order=True).agg(
        pl.col("tweets", "texts").sum(),
        pl.col("parents").first(),
        pl.col("heirs", "latest").last(),
        start=pl.col("slot").first(),
        end=pl.col("slot").last(),
        peak=pl.col("slot").get(pl.col("tweets").arg_max()),
        slots=pl.len(),
    )
    return totals.with_columns(
        origin=pl.col("parents").replace_strict({0: "birth", 1: "split"}, default="merge"),
        fate=pl.when("latest")
        .then(pl.lit("ongoing"))
        .otherwise(pl.col("heirs").replace_strict({0: "end", 1: "merge"}, default="split")),
    )
