"""The words that set each group apart."""

from datetime import datetime

import polars as pl

from analytics.proportions import log_odds
from graphstore.schema.corpus import TWEET
from topictide.core.bundles import by_slot
from topictide.core.stores import Stores
from topictide.queries.bundled import each_bundle

PRIOR = 1_000
"""The weight of the prior, in uses of words."""
LEAST_Z = 1.96
LEAST_USES = 3


def distinctive_words(
    workspace: Stores, tweets: pl.DataFrame, *, by_author: bool, limit: int
) -> pl.DataFrame:
    """Rank each group's words by the z-score of their log-odds against all other groups.

    A word's `uses` are the group's distinct texts that hold it, or `by_author` the authors who wrote it.
    """
    rows = _uses(workspace, tweets, by_author).with_columns(
        group_uses=pl.sum("uses").over("group"), everywhere=pl.sum("uses").over("word")
    )
    total = int(rows["uses"].sum())
    # There is nothing to compare a lone group or a lone word with.
    rows = rows.filter(
        pl.col("uses") >= LEAST_USES, pl.col("group_uses") < total, pl.col("everywhere") < total
    )
    uses, group, everywhere = (
        rows[name].cast(pl.Float64).to_numpy() for name in ("uses", "group_uses", "everywhere")
    )
    ratio, z = log_odds(uses, group, everywhere, total, PRIOR)
    scored = rows.select(
        "group",
        "word",
        "uses",
        other_uses=pl.col("everywhere") - pl.col("uses"),
        log_odds=ratio.round(6),
        z=z.round(6),
    )
    ranked = scored.filter(pl.col("z") >= LEAST_Z).sort("group", "z", "word", descending=[False, True, False])
    return ranked.group_by("group", maintain_order=True).head(limit)


def _uses(workspace: Stores, tweets: pl.DataFrame, by_author: bool) -> pl.DataFrame:
    first = pl.struct("group", "wording").hash().is_first_distinct()
    counted = tweets.filter(pl.col("who").is_not_null() if by_author else first).select(
        "slot", "id", "group", "who"
    )
    slots = counted["slot"].unique().to_list()
    parts = by_slot(counted, slots)

    def count(bundle: list[datetime]) -> pl.DataFrame:
        texts = workspace.store.read(TWEET, slots=bundle, columns=["id", "words"])
        words = (
            texts.join(pl.concat(parts[slot] for slot in bundle), on="id")
            .select("group", "who", word=pl.col("words").list.unique())
            .explode("word")
            .drop_nulls("word")
        )
        return words.unique() if by_author else words.group_by("group", "word").len("uses")

    found = each_bundle(count, workspace.bundles(slots))
    uses = pl.n_unique("who") if by_author else pl.sum("uses")
    return pl.concat(found).group_by("group", "word").agg(uses=uses.cast(pl.Int64))
