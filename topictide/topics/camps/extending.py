"""Giving camps to all the authors of a large run, from what each block keeps of their texts."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics.camps.applying import author_odds, members
from analytics.camps.find import Division
from analytics.numbering import factorize
from topictide.topics.camps.evidence import AuthorEvidence, drawn, feature_matrix, main_languages
from topictide.topics.camps.finding import Subject

FRAMES = ("authors", "authors_texts", "uses", "features")
Frames = Mapping[str, pl.LazyFrame]


def authors_features(texts: pl.DataFrame, spellings: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Return a block's FRAMES, given its `authors_texts` with their `story`. They hold texts × features as CSR."""
    texts, number = drawn(texts, fewest=1)
    holds, features = feature_matrix(texts, number)
    authors = texts.select("author", "writer")[np.flatnonzero(np.diff(number, prepend=-1))]
    return {
        "authors": authors.with_columns(
            texts=np.bincount(number), lang=main_languages(texts["lang"], number)
        ),
        "authors_texts": texts.select("story", "topic", author=number.astype(np.int32), end=holds.indptr[1:]),
        "uses": pl.DataFrame({"feature": holds.indices.astype(np.uint32)}),
        "features": pl.DataFrame({"word": features}).join(
            spellings, on="word", how="left", maintain_order="left"
        ),
    }


def extended(
    known: AuthorEvidence,
    found: Sequence[Division],
    subjects: Sequence[Subject],
    blocks: Sequence[Frames],
    others: pl.Expr,
    pool: Executor,
) -> tuple[AuthorEvidence, list[Division]]:
    """Add to the divisions of a sample the `others` among the blocks' authors. An author's odds add up over blocks."""
    rows = pl.concat(block["authors"] for block in blocks).collect()
    author, first = factorize(rows["writer"].to_numpy())
    most = np.zeros(len(first), np.int64)
    np.maximum.at(most, author, rows["texts"].to_numpy() * rows.height + np.arange(rows.height))
    # The block in which an author wrote most tells their language.
    people = rows[most % rows.height].with_columns(texts=np.bincount(author, rows["texts"].to_numpy()))
    free, grown = people.select(others & (pl.col("texts") > 1)).to_series().to_numpy(writable=True), []
    by_block = list(pool.map(partial(_block_odds, known, found, subjects), blocks))
    for division, parts in zip(found, zip(*by_block, strict=True), strict=True):
        odds = np.column_stack([np.bincount(author, column) for column in np.concatenate(parts).T])
        speaks = (people["lang"] == known.languages[division.language]).to_numpy()
        added = [(division.author, division.camp, division.weight)]
        for camp, rules in enumerate(division.rules):
            meets, weight = members(rules, odds)
            own = np.flatnonzero(meets & speaks & free)
            free[own] = False
            added.append((len(known.authors) + own, np.full(len(own), camp), weight[own]))
        numbers, camps, weights = map(np.concatenate, zip(*added, strict=True))
        grown.append(replace(division, author=numbers, camp=camps, weight=weights))
    return replace(known, authors=pl.concat([known.authors, people["author"]])), grown


def _block_odds(
    known: AuthorEvidence, found: Sequence[Division], subjects: Sequence[Subject], block: Frames
) -> list[NDArray[np.float64]]:
    """Return a block's authors × splits for each division."""
    if (texts := block["authors_texts"].collect()).is_empty():
        return [np.zeros((0, len(division.leanings))) for division in found]
    features = block["features"].select("word").collect()["word"].to_numpy()
    # The sample's features come first and are distinct, so they keep their numbers. The rest lean nowhere.
    column = (
        factorize(np.append(known.features, features))
        .number[len(known.features) :]
        .clip(max=len(known.features))
    )
    matrix = (
        np.append(0, texts["end"]),
        block["uses"].collect()["feature"].to_numpy(),
        texts["author"].to_numpy(),
    )
    return [
        author_odds(
            *matrix,
            subjects[division.scope].rows(texts) if division.scope >= 0 else np.arange(texts.height),
            np.column_stack([np.append(own, 0)[column] for own in division.leanings]),
        )
        for division in found
    ]


def sample_words(blocks: Sequence[Frames], ids: pl.Series) -> pl.DataFrame:
    """Return the `id` and `words` of some of the sampled texts."""
    texts = pl.concat(block["evidence"].select("id", "words") for block in blocks)
    words = (
        texts.filter(pl.col("id").is_in(ids.implode())).explode("words").rename({"words": "word"}).collect()
    )
    spellings = pl.concat(block["features"] for block in blocks).filter(
        pl.col("word").is_in(words["word"].implode())
    )
    return (
        words.join(spellings.unique("word").collect(), on="word", how="left")
        .group_by("id")
        .agg(words="spelled")
    )
