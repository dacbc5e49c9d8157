"""`coverage`: how much of the tweets a thesaurus accounts for, and what it lacks."""

from __future__ import annotations

from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from graphstore.schema.corpus import TWEET
from topictide.core.config import Config
from topictide.core.errors import TopictideError
from topictide.core.progress import progress
from topictide.core.results import Result
from topictide.core.runs import consistent, find_run
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.core.workers import Workers
from topictide.words import Lexicon, negates
from topictide.words.emoji import without_emoji
from topictide.words.tokeniser import distinct_rows

if TYPE_CHECKING:
    from topictide.concepts.thesaurus import Thesaurus

MATCH = pl.Schema(
    {"place": pl.UInt32(), "concept": pl.String(), "label": pl.String(), "written": pl.String()}
)


class Coverage(Result):
    """What a thesaurus matches and lacks. The figure is its commonest concepts beside the missing words."""

    summary: pl.DataFrame
    concepts: pl.DataFrame
    missing: pl.DataFrame
    sample: pl.DataFrame


@consistent
def coverage(
    workspace: Stores,
    thesaurus: str | Path | None = None,
    *,
    run: str | None = None,
    limit: int = 20,
    sample: int = 0,
    seed: int = 0,
    jobs: int | None = None,
) -> Coverage:
    """Match a SKOS file, or else a run's thesaurus, against all stored tweets.

    Return a `summary`, the `limit` commonest `concepts` and `missing` words, and a random `sample` of matches.

    >>> lacking = workspace.coverage("thesaurus.ttl").missing
    """
    chosen, lexicon = _thesaurus(workspace, thesaurus, run), Lexicon.stored(workspace)
    rng, groups = np.random.default_rng(seed), workspace.bundles()
    tasks = (_MatchSlots(workspace.config, slots, chosen, lexicon, bool(sample)) for slots in groups)
    totals, concepts, missing, samples = [], [], [], []
    with progress("Matching", "slots", sum(map(len, groups))) as advance:
        for slots, (total, found, words) in zip(groups, Workers(jobs).map(tasks, few=2), strict=True):
            totals.append(total)
            concepts.append(found.group_by("concept").agg(tweets=pl.n_unique("row")))
            missing.append(words)
            samples.append(found.with_columns(draw=rng.random(found.height)).bottom_k(sample, by="draw"))
            advance(len(slots))
    used = pl.concat(concepts).group_by("concept").agg(pl.sum("tweets"))
    lacking = (
        pl.concat(missing)
        .sort("slot")
        .group_by("word")
        .agg(pl.sum("tweets"), first=pl.min("slot"), peak=pl.col("slot").get(pl.col("tweets").arg_max()))
        .sort("tweets", "word", descending=[True, False])
        .head(2 * limit + 10)
    )
    return Coverage(
        summary=pl.concat(totals)
        .sum()
        .select(
            "tweets",
            "matches",
            tweets_matched=pl.col("matched") / pl.col("tweets"),
            text_matched=(1 - pl.col("rest") / pl.col("words")).fill_nan(0).clip(0),
            concepts_found=used.height,
            concepts=chosen.concepts.height,
        ),
        concepts=used.sort("tweets", "concept", descending=[True, False]).head(limit),
        missing=lacking.filter(~pl.col("word").map_elements(negates, pl.Boolean)).head(limit),
        sample=pl.concat(samples).sort("draw").head(sample).drop("row", "draw"),
    )


@dataclass(frozen=True)
class _MatchSlots:
    config: Config
    slots: list[datetime]
    thesaurus: Thesaurus
    lexicon: Lexicon
    with_texts: bool

    def __call__(self) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
        """Return the totals, each tweet's matches, and how many `tweets` of a slot hold each unmatched word."""
        from topictide.concepts.units import annotator_of, unmatched

        with closing(self.config.open_graph()) as store:
            tweets = store.read(TWEET, slots=self.slots, columns=["slot", "text", "lang", "words"])
        annotator = annotator_of(self.thesaurus, self.lexicon)
        distinct, place = distinct_rows(tweets, "slot", "lang", "text")
        texts, matches = annotator.matches(distinct)
        rows = [
            (row, annotator.names[match.concept], match.label, texts[row][match.start : match.end])
            for row, own in enumerate(matches)
            for match in own
        ]
        found = (
            tweets.select(place.alias("place"), pl.when(pl.lit(self.with_texts)).then("text"))
            .with_row_index("row")
            .join(pl.DataFrame(rows, MATCH, orient="row"), on="place", maintain_order="left_right")
            .select("row", "concept", "label", "written", "text")
        )
        rest = unmatched(distinct, texts, matches, self.lexicon)[place]
        tweets = tweets.with_columns(without_emoji(pl.col("words")), rest=rest)
        letters = pl.col("words", "rest").list.join("").str.len_chars().cast(pl.Int64).sum()
        totals = tweets.select(
            letters, tweets=pl.len(), matched=found["row"].n_unique(), matches=found.height
        )
        words = tweets.select("slot", word=pl.col("rest").list.unique()).explode("word").drop_nulls()
        return totals, found, words.group_by("word", "slot").agg(tweets=pl.len())


def _thesaurus(workspace: Stores, path: str | Path | None, run: str | None) -> Thesaurus:
    from topictide.concepts.thesaurus import Thesaurus

    if not workspace.slot_sizes():
        raise TopictideError("This workspace holds no tweets yet.\nAdd some with `topictide ingest FILE`.")
    if path and run:
        raise TopictideError("A run has its own thesaurus.\nGive either --thesaurus or --run.")
    if path:
        return Thesaurus.from_file(workspace, path)
    row = find_run(workspace, run)
    if not (reference := RunSettings.restore(row["settings"]).thesaurus):
        raise TopictideError(f"Run {row['run']} has no thesaurus.\nName a SKOS file with --thesaurus.")
    return Thesaurus.from_store(workspace.store, reference)
