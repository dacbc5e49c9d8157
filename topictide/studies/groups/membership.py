"""Which group and which story each tweet is in."""

import polars as pl

from graphstore.catalog.tables import RUN_SLOTS
from graphstore.frames import numbered
from topictide.core.errors import TopictideError
from topictide.core.progress import log
from topictide.core.runs import find_run, stale_slots
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.queries.camps import author_camps
from topictide.queries.memberships import with_story
from topictide.queries.tweets import find_kept, kept_column, kept_columns, kept_values
from topictide.topics.selection import passing, run_query

BUILT_IN = ("lang", "camp")
MOST_NUMBERS = 24
"""A column with more distinct numbers is a measure, and is cut at its quartiles."""
MOST_GROUPS = 60
OTHERS = "(other)"


def grouped_tweets(workspace: Stores, run: str, column: str, *, wordings: bool) -> pl.DataFrame:
    """Return the `id`, `slot`, `author`, `story` and `group` of the run's tweets that have a group.

    `group` is an Enum in the order for showing. `who` numbers the authors. With `wordings`, each tweet also has a
    `wording`, which is equal for copies of a text.
    """
    record = find_run(workspace, run)
    if stale_slots(workspace, record):
        log.warning("Run %s predates some tweets. `topictide analyze --run %s` takes them in.", run, run)
    settings = RunSettings.restore(record["settings"])
    matching = run_query(workspace, run, settings)
    analysed = {row["slot"] for row in workspace.catalog.rows(RUN_SLOTS, run=run)}
    source, value = _source(workspace, run, column)
    parts, wording = [], [pl.col("words").list.join(" ").hash().alias("wording")] * wordings
    for slots in workspace.bundles(analysed):
        rows = passing(workspace.store, slots, settings, matching, [source], words=wordings)
        parts.append(rows.select("id", "slot", "author", *wording, group=value))
    everything = pl.concat(parts)
    rows = everything.drop_nulls("group")
    if rows.is_empty():
        raise TopictideError(f"No tweet of run {run} has a {column}.\nChoose another column.")
    if missing := everything.height - rows.height:
        log.info(
            "%s of the %s tweets have no %s, and are left out.",
            f"{missing:,}",
            f"{everything.height:,}",
            column,
        )
    who = pl.Series(numbered(rows["author"])[0]).replace(-1, None)
    return with_story(workspace, run, rows.with_columns(group=_groups(rows["group"], column), who=who))


def _source(workspace: Stores, run: str, column: str) -> tuple[str, pl.Expr]:
    """Return the column of TWEET that holds the groups, and how to read them from it."""
    wanted = column.strip().casefold()
    if wanted == "lang":
        return "lang", pl.col("lang")
    if wanted == "camp" and not find_kept(kept_columns(workspace), wanted):
        return "author", _camps(workspace, run)
    return "kept", kept_values([kept_column(workspace, column, BUILT_IN)])[0]


def _camps(workspace: Stores, run: str) -> pl.Expr:
    if (members := author_camps(workspace, run)).is_empty():
        raise TopictideError(f"Run {run} has no camps.\nChoose another column.")
    return pl.col("author").replace_strict(members["author"], members["camp"], default=None)


def _groups(values: pl.Series, column: str) -> pl.Series:
    """Name the groups: numbers in their order, and other values from the commonest."""
    if values.dtype.is_numeric():
        if values.n_unique() > MOST_NUMBERS:
            log.info(
                "%s has %s different numbers, so it is cut at its quartiles.",
                column,
                f"{values.n_unique():,}",
            )
            return _quartiles(values)
        return values.cast(pl.String).cast(pl.Enum(values.unique().sort().cast(pl.String)))
    order = values.value_counts().sort("count", "group", descending=[True, False])["group"].to_list()
    if len(order) > MOST_GROUPS:
        log.info(
            "%s has %s values. All but the %s commonest count as %s.",
            column,
            f"{len(order):,}",
            MOST_GROUPS - 1,
            OTHERS,
        )
        order = list(dict.fromkeys([*order[: MOST_GROUPS - 1], OTHERS]))
    return values.cast(pl.Enum(order), strict=False).fill_null(order[-1])


def _quartiles(values: pl.Series) -> pl.Series:
    # A range ends at its cut, so a quartile that is the largest value cuts just below it.
    quartiles = pl.Series([values.quantile(share, "lower") for share in (0.25, 0.5, 0.75)]).cast(values.dtype)
    cuts = quartiles.clip(upper_bound=values.unique().sort()[-2]).unique().sort()
    rows = pl.DataFrame({"value": values, "bin": cuts.search_sorted(values, side="left")})
    ranges = rows.group_by("bin").agg(low=pl.min("value"), high=pl.max("value")).sort("bin")
    names = [str(low) if low == high else f"{low} to {high}" for _, low, high in ranges.iter_rows()]
    return rows["bin"].replace_strict(ranges["bin"], names, return_dtype=pl.Enum(names))
