"""From a year's n-grams to its word graph."""

from datetime import datetime

import polars as pl

from graphstore.schema.change import NGRAM
from graphstore.schema.corpus import COOCCURS, OCCURS, SLOT
from graphstore.schema.tables import Table
from graphstore.store import Part
from topictide.core.slots import slot_id
from topictide.words import Lexicon, tokenise

ORDER = pl.col("text").str.count_matches(" ").cast(pl.Int64) + 1


def placed_words(grams: pl.DataFrame, lexicon: Lexicon) -> pl.DataFrame:
    """Return each stored `word` of some `text` and `lang`, with its `row` and its `place` in the n-gram."""
    tokens = grams.with_row_index("row").select(
        "row", "lang", token=pl.col("text").str.split(" "), place=pl.int_ranges(ORDER)
    )
    tokens = tokens.explode("token", "place")
    distinct = tokens.select("token", "lang").unique(maintain_order=True)
    distinct = distinct.with_columns(word=tokenise(distinct["token"], distinct["lang"], lexicon)["words"])
    found = tokens.join(
        distinct.explode("word").drop_nulls("word"), on=["token", "lang"], maintain_order="left_right"
    )
    return found.select("row", "place", "word")


def year_graph(slot: datetime, grams: pl.DataFrame, lexicon: Lexicon) -> Part:
    """Build a slot from its n-grams, which are distinct and sorted.

    A use of a word falls in n overlapping n-grams, and a pair d apart in n − d, so each gets that share of the
    matches. Every length of n-gram counts the same books over again, so the highest count is kept.
    """
    grams = grams.with_columns(order=ORDER)
    words = placed_words(grams, lexicon)
    words = words.hstack(grams.select("order", "matches", "volumes")[words["row"]])
    pairs = words.join(words.select("row", other="word", at="place"), on="row").filter(
        pl.col("word") < pl.col("other")
    )
    occurs = _counted(words, ["word"], pl.col("order"))
    totals = grams.filter(text="")
    lists = words.group_by("row").agg(words="word")
    rows: dict[Table, pl.DataFrame] = {
        NGRAM: grams.with_row_index("row")
        .join(lists, on="row", how="left", maintain_order="left")
        .with_columns(pl.col("words").fill_null([]), id=f"{slot.year} " + pl.col("text")),
        SLOT: pl.DataFrame(
            {
                "id": slot_id(slot),
                "tweets": 0,
                "texts": totals["volumes"].sum(),
                "authors": 0,
                "tokens": totals["matches"].sum() or occurs["count"].sum(),
            }
        ),
        OCCURS: occurs.with_columns(slot_id=pl.lit(slot_id(slot)), tweets=0),
        COOCCURS: _counted(
            pairs, ["word", "other"], pl.col("order") - (pl.col("at") - pl.col("place")).abs()
        ),
    }
    return Part({table: table.conform(frame) for table, frame in rows.items()}, slot)


def _counted(rows: pl.DataFrame, keys: list[str], windows: pl.Expr) -> pl.DataFrame:
    """Return each key's `count`, and as `texts` the fewest volumes that can have held it."""
    # Sixtieths are whole for n-grams of up to six words, so the sums do not depend on their order.
    by_order = rows.group_by(*keys, "order").agg(
        count=((pl.col("matches") * 60 // windows).sum() + 59) // 60, texts=pl.max("volumes")
    )
    return by_order.group_by(keys).agg(pl.max("count", "texts"))
