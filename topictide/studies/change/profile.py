"""The tables that `entity` returns."""

import numpy as np
import polars as pl

from analytics.arrays import Floats
from analytics.change.contexts import FEWEST_MENTIONS, chi_square_weights, drift
from graphstore.schema.tables import WORDS
from topictide.studies.change import passages
from topictide.studies.change.describing import risen_and_fallen
from topictide.studies.change.emotions import standing_out, tally
from topictide.studies.change.mentions import VOCABULARY, Mentions
from topictide.studies.change.senses import Senses
from topictide.studies.change.sentiment import weighted_sentiment

NEIGHBOURS = 10


def profile(mentions: Mentions, rates: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Describe an entity, given the corpus's baseline of emotions."""
    counts = mentions.counts(mentions.vocabulary)
    neighbours = _neighbours(mentions, counts)
    listed = neighbours.group_by("period").agg(neighbours="word")
    periods = (
        mentions.periods.with_columns(*_drifts(counts, mentions.sizes))
        .join(_sentiments(mentions.passages), on="period", how="left", maintain_order="left")
        .join(listed, on="period", how="left", maintain_order="left")
        .with_columns(pl.col("texts").fill_null(0), pl.col("neighbours").fill_null([]))
    )
    senses = Senses.of(mentions)
    main = standing_out(tally(mentions.passages, ["period"]), ["period"], rates)
    sections = {
        "periods": periods.join(main, on="period", how="left", maintain_order="left"),
        "neighbours": neighbours,
        "senses": senses.described(),
        "sense_shares": senses.shares(),
        "emotions": _emotions(mentions.passages),
    }
    return {
        name: rows.with_columns(entity=pl.lit(mentions.entity.name)).select("entity", *rows.columns)
        for name, rows in sections.items()
    }


def _neighbours(mentions: Mentions, counts: Floats) -> pl.DataFrame:
    vocabulary, strength = mentions.vocabulary, mentions.strengths
    column = np.argsort(-strength, axis=1, kind="stable")[:, :NEIGHBOURS]
    at, rank = np.nonzero(np.take_along_axis(strength, column, axis=1) > 0)
    column = column[at, rank]
    return pl.DataFrame(
        {
            "period": mentions.periods["period"].gather(at),
            "rank": rank + 1,
            "word": vocabulary.gather(column),
            "share": (counts[at, column] / mentions.sizes[at]).round(6),
            "strength": strength[at, column].round(6),
        }
    )


def _drifts(counts: Floats, sizes: Floats) -> list[pl.Series]:
    """Measure each period against the last and the first that had enough mentions."""
    enough, weights = np.flatnonzero(sizes >= FEWEST_MENTIONS), chi_square_weights(counts.sum(axis=0))
    columns = {"drift": np.full(len(sizes), np.nan), "drift_from_start": np.full(len(sizes), np.nan)}
    if len(enough) > 1:
        columns["drift"][enough[1:]] = drift(counts[enough[:-1]], counts[enough[1:]], weights)
        columns["drift_from_start"][enough] = [0, *drift(counts[enough[:1]], counts[enough[1:]], weights)]
    return [pl.Series(name, values.round(6), nan_to_null=True) for name, values in columns.items()]


def _sentiments(scored: pl.DataFrame) -> pl.DataFrame:
    weight, sentiment = pl.col("weight"), pl.col("sentiment")
    rated = weight.filter(sentiment.is_not_null()).sum()
    return scored.group_by("period").agg(
        texts=pl.len().cast(pl.Int64),
        sentiment=weighted_sentiment(),
        positive=(weight.filter(sentiment > 0).sum() / rated).fill_nan(None).round(6),
        negative=(weight.filter(sentiment < 0).sum() / rated).fill_nan(None).round(6),
        scored=(rated / weight.sum()).round(6),
    )


def _emotions(scored: pl.DataFrame) -> pl.DataFrame:
    shares = scored.filter("covered").select(
        "period", emotion="emotions", share=pl.col("weight") / pl.sum("weight").over("period")
    )
    return (
        shares.explode("emotion")
        .drop_nulls("emotion")
        .group_by("period", "emotion")
        .agg(pl.sum("share").round(6))
        .sort("period", "share", "emotion", descending=[False, True, False])
    )


def comparison(first: Mentions, second: Mentions) -> pl.DataFrame:
    """Return, by period, how alike two entities' contexts are, and the neighbours that set each apart."""
    both = (*first.entity.words, *second.entity.words)
    words = [one.neighbours.filter(~pl.col("word").is_in(both)) for one in (first, second)]
    vocabulary = passages.commonest(pl.concat(words), VOCABULARY)
    counts = first.counts(vocabulary), second.counts(vocabulary)
    similarity = 1 - drift(*counts, chi_square_weights((counts[0] + counts[1]).sum(axis=0)))
    similarity[np.minimum(first.sizes, second.sizes) < FEWEST_MENTIONS] = np.nan
    apart = [
        risen_and_fallen(words[1].filter(at=at), words[0].filter(at=at)) for at in range(len(similarity))
    ]
    return first.periods.select(
        "period", "end", similarity=pl.Series(similarity.round(6), nan_to_null=True)
    ).hstack(pl.DataFrame(apart, {"first_more": WORDS, "second_more": WORDS}, orient="row"))
