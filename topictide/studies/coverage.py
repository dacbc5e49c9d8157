"""`coverage`: how much of the tweets a thesaurus accounts for, and what it lacks."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from graphstore.schema.corpus import TWEET
from topictide.core.errors import TopictideError
from topictide.core.progress import progress
from topictide.core.results import Result
from topictide.core.runs import consistent, find_run
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.words import Lexicon, negates
from topictide.words.emoji import without_emoji

if TYPE_CHECKING:
    from topictide.concepts.units import Annotator

MATCH = pl.Schema({"row": pl.UInt32(), "concept": pl.String(), "label": pl.String(), "written": pl.String()})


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
) -> Coverage:
    """Match a SKOS file, or else a run's thesaurus, against all stored tweets.

    Return a `summary`, the `limit` commonest `concepts` and `missing` words, and a random `sample` of matches.

    >>> lacking = workspace.coverage("thesaurus.ttl").missing
    """
    from topictide.concepts.units import unmatched

    annotator, lexicon = _annotator(workspace, thesaurus, run), Lexicon.stored(workspace)
    rng = np.random.default_rng(seed)
    totals, concepts, missing, samples = [], [], [], []
    groups = workspace.bundles()
    with progress("Matching", "slots", sum(map(len, groups))) as advance:
        for slots in groups:
            tweets = workspace.store.read(TWEET, slots=slots, columns=["slot", "text", "lang", "words"])
            texts, matches = annotator.matches(tweets)
            tweets = tweets.with_columns(
                without_emoji(pl.col("words")), rest=unmatched(tweets, texts, matches, lexicon)
            )
            rows = [
                (row, annotator.names[match.concept], match.label, texts[row][match.start : match.end])
                for row, own in enumerate(matches)
                for match in own
            ]
            found = pl.DataFrame(rows, MATCH, orient="row")
            letters = pl.col("words", "rest").list.join("").str.len_chars().cast(pl.Int64).sum()
            totals.append(
                tweets.select(letters, tweets=pl.len(), matched=found["row"].n_unique(), matches=found.height)
            )
            concepts.append(found.group_by("concept").agg(tweets=pl.n_unique("row")))
            words = tweets.select("slot", word=pl.col("rest").list.unique()).explode("word").drop_nulls()
            missing.append(words.group_by("word", "slot").agg(tweets=pl.len()))
            drawn = found.with_columns(draw=rng.random(found.height)).bottom_k(sample, by="draw")
            samples.append(drawn.with_columns(text=tweets["text"].gather(drawn["row"])))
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
            concepts=len(annotator.ids),
        ),
        concepts=used.sort("tweets", "concept", descending=[True, False]).head(limit),
        missing=lacking.filter(~pl.col("word").map_elements(negates, pl.Boolean)).head(limit),
        sample=pl.concat(samples).sort("draw").head(sample).drop("row", "draw"),
    )


def _annotator(workspace: Stores, path: str | Path | None, run: str | None) -> Annotator:
    from topictide.concepts.thesaurus import Thesaurus
    from topictide.concepts.units import Annotator, annotator_for

    if not workspace.slot_sizes():
        raise TopictideError("This workspace holds no tweets yet.\nAdd some with `topictide ingest FILE`.")
    if path and run:
        raise TopictideError("A run has its own thesaurus.\nGive either --thesaurus or --run.")
    if path:
        return Annotator(Thesaurus.from_file(workspace, path), Lexicon.stored(workspace))
    row = find_run(workspace, run)
    if not (reference := RunSettings.restore(row["settings"]).thesaurus):
        raise TopictideError(f"Run {row['run']} has no thesaurus.\nName a SKOS file with --thesaurus.")
    return annotator_for(workspace.store, reference, Lexicon.stored(workspace))
