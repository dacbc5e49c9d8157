"""Which of a topic's words or concepts occur together."""

from datetime import datetime

import polars as pl

from graphstore.schema.corpus import COOCCURS
from topictide.concepts.lookup import concept_settings
from topictide.core.stores import Stores
from topictide.topics.selection import run_query, select
from topictide.words import Lexicon


def word_pairs(workspace: Stores, run: str, slot: datetime, words: list[str]) -> pl.DataFrame:
    """Count the tweets of a slot that hold each `word` and `other`. In a run of concepts, those are concepts."""
    if settings := concept_settings(workspace, run):
        held = (
            select(
                workspace.store,
                [slot],
                settings,
                Lexicon.stored(workspace),
                run_query(workspace, run, settings),
            )
            .select("id", word=pl.col("units").list.unique())
            .explode("word")
            .filter(pl.col("word").is_in(words))
        )
        pairs = (
            held.join(held.rename({"word": "other"}), on="id")
            .filter(pl.col("word") < pl.col("other"))
            .group_by("word", "other")
            .agg(count=pl.len().cast(pl.Int64))
        )
    else:
        among = {"word": words, "other": words}
        pairs = workspace.store.read(COOCCURS, slots=[slot], columns=["word", "other", "count"], where=among)
    return pairs.sort("count", "word", "other", descending=[True, False, False])
