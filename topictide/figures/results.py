"""Which figure each kind of result has. A function here is registered by the type of its first parameter."""

from collections.abc import Callable
from typing import TypeVar, get_type_hints

import polars as pl

from topictide.core.errors import TopictideError
from topictide.core.results import Drawable, draw
from topictide.core.slots import Timescale
from topictide.corpus.preview import Preview
from topictide.figures import change, comparing
from topictide.figures.camps import camps_figure, claim_figure
from topictide.figures.clusters import clusters_figure
from topictide.figures.coverage import commonest_figure
from topictide.figures.groups import groups_figure
from topictide.figures.hierarchy import hierarchy_figure
from topictide.figures.rivals import course_figure
from topictide.figures.saving import deliver
from topictide.figures.spread import spread_figure
from topictide.figures.theme import Chart, stacked
from topictide.figures.time_axis import TimeAxis
from topictide.figures.timelines import volume_figure
from topictide.figures.turnover import turnover_figure
from topictide.queries.authors.listing import Author
from topictide.queries.search.report import Search
from topictide.queries.show import Shown
from topictide.queries.status import Status
from topictide.studies.camps.describing import Camps
from topictide.studies.change.breakpoints import Breaks
from topictide.studies.change.entity import EntityProfile
from topictide.studies.change.reactions import Reactions
from topictide.studies.change.sequences import Sequences
from topictide.studies.claims.listing import Claim
from topictide.studies.clusters import Clusters
from topictide.studies.compare import Comparison
from topictide.studies.coverage import Coverage
from topictide.studies.groups.crosstab import Crosstab
from topictide.studies.hierarchy import Hierarchy
from topictide.studies.rivals.evidence import Rivalry
from topictide.studies.spread.results import Spread
from topictide.studies.turnover import Turnover

R = TypeVar("R", bound=Drawable)
NO_LINK = pl.lit(None, pl.String).alias("href")


def _figure(chart: Callable[[R, int], Chart]) -> None:
    kind = get_type_hints(chart)["result"]
    draw.register(kind, lambda result, path, width: deliver(chart(result, width), path, width))


def _volume(slots: pl.DataFrame | None, scale: Timescale | None, width: int) -> Chart:
    if slots is None or scale is None:
        raise TopictideError("There are no tweets to draw.\nAdd some with `topictide ingest FILE`.")
    rows = slots.group_by("slot", maintain_order=True).agg(pl.sum("tweets"))
    rows = rows.with_columns(scale.calendar.ends(rows["slot"]), NO_LINK, chosen=True)
    return volume_figure(rows, TimeAxis.of(scale, width=width), height=200)


@_figure
def _status(result: Status, width: int) -> Chart:
    return _volume(result.volume, result.scale, width)


@_figure
def _preview(result: Preview, width: int) -> Chart:
    return _volume(result.volume, result.scale, width)


@_figure
def _author(result: Author, width: int) -> Chart:
    return _volume(result.volume, result.scale, width)


@_figure
def _shown(result: Shown, width: int) -> Chart:
    return _volume(result.volume, result.scale, width)


@_figure
def _search(result: Search, width: int) -> Chart:
    shown = pl.col("slot").is_between(result.scale.start, result.scale.end, "left")
    return _volume(result.volume.filter(shown), result.scale, width)


@_figure
def _camps(result: Camps, width: int) -> Chart:
    return camps_figure(result.scale, result.camps, result.course, width)


@_figure
def _claim(result: Claim, width: int) -> Chart:
    return claim_figure(result.scale, result.first_challenge, result.course, width)


@_figure
def _rivalry(result: Rivalry, width: int) -> Chart:
    return course_figure(result.scale, result, width)


@_figure
def _breaks(result: Breaks, width: int) -> Chart:
    return change.breaks_figure(result.scale, result.found, width, tz=result.tz)


@_figure
def _entity(result: EntityProfile, width: int) -> Chart:
    return change.entity_figure(result.scale, result, width)


@_figure
def _reactions(result: Reactions, width: int) -> Chart:
    return change.reactions_figure(result.scale, result.slots.filter(lineage=pl.first("lineage")), width)


@_figure
def _sequences(result: Sequences, width: int) -> Chart:
    return change.states_figure(result.states, TimeAxis.of(result.scale, width=width))


@_figure
def _spread(result: Spread, width: int) -> Chart:
    return spread_figure(result.fits, width, TimeAxis.of(result.scale).marks if result.scale else ())


@_figure
def _crosstab(result: Crosstab, width: int) -> Chart:
    return groups_figure(result, width)


@_figure
def _turnover(result: Turnover, width: int) -> Chart:
    return turnover_figure(result, TimeAxis.of(result.scale, width=width))


@_figure
def _clusters(result: Clusters, width: int) -> Chart:
    axis = TimeAxis.of(result.scale, result.shares["slot"][0], result.shares["end"][-1], width=width)
    return clusters_figure(result, axis)


@_figure
def _coverage(result: Coverage, width: int) -> Chart:
    return stacked(
        commonest_figure(result.concepts, "concept", "The commonest concepts"),
        commonest_figure(result.missing, "word", "Words that the thesaurus lacks"),
    )


@_figure
def _hierarchy(result: Hierarchy, width: int) -> Chart:
    return hierarchy_figure(result, width)


@_figure
def _comparison(result: Comparison, width: int) -> Chart:
    axis = TimeAxis.of(result.scale, width=width)
    if result.word is None or result.lifecycle is None:
        return comparing.measures_figure(result.slots, result.runs, axis)
    topics = result.lifecycle.with_columns(NO_LINK)
    return comparing.life_cycles_figure(result.word, topics, result.runs, result.lineages, axis)
