"""`crosstab`: stories by the groups of a column."""

from typing import Literal

import polars as pl

from analytics.arrays import Floats
from topictide.core.errors import TopictideError, check_choice
from topictide.core.results import Result
from topictide.core.runs import consistent, parse_id, run_name
from topictide.core.slots import Timescale
from topictide.core.stores import Stores
from topictide.queries.stories import story_rows
from topictide.studies.change.timeline import Timeline

Count = Literal["tweets", "authors"]
NO_STORY = "(no story)"
PERIODS = 24


class Crosstab(Result):
    """Stories by group. The figure is the table, or one story's course if there is one."""

    cells: pl.DataFrame
    groups: pl.DataFrame
    words: pl.DataFrame | None
    course: pl.DataFrame | None
    column: str
    count: Count
    scale: Timescale


@consistent
def crosstab(
    workspace: Stores,
    column: str,
    *,
    run: str | None = None,
    count: Count = "tweets",
    story: str | None = None,
    words: bool = False,
    period: str | None = None,
    limit: int = 15,
) -> Crosstab:
    """Count each story's tweets or authors by a kept `column`, by `lang` or by `camp`.

    `cells` has a row for each story and group: the `share` of the group that is in the story, the group's
    `share_of_story`, the adjusted `residual`, and `z`, which also allows for authors who post many times.
    `words` adds the `limit` words that most set each group apart. A `story` keeps only its own cells and
    words, and adds its `course`, by `period`.

    >>> cells = workspace.crosstab("lang").cells.select("label", "group", "share", "residual")
    """
    from topictide.studies.groups.course import story_course
    from topictide.studies.groups.membership import grouped_tweets
    from topictide.studies.groups.words import distinctive_words

    check_choice("count", count, Count)
    if period and not story:
        raise TopictideError("--period divides the course of one story.\nName it with --story.")
    run = run_name(workspace, parse_id(story)[0] if story else run)
    stories = story_rows(workspace, run)
    if story and story not in stories["story"]:
        raise TopictideError(f"There is no story {story}.\n`topictide stories` lists them.")
    by_author, words = count == "authors", words or bool(story)
    tweets = grouped_tweets(workspace, run, column, wordings=words and not by_author)
    if by_author and (tweets := tweets.drop_nulls("author")).is_empty():
        raise TopictideError("These tweets have no authors to count.\nLeave out --count.")
    groups = tweets.group_by("group").agg(*_COUNTS).sort("group")
    cells = _cells(
        tweets, groups, stories.filter(pl.col("story") == story if story else ~pl.col("hidden")), count
    )
    scope, course = tweets, None
    if story:
        cells, scope = cells.filter(story=story), tweets.filter(story=story)
        if scope.is_empty():
            raise TopictideError(f"No tweet of {story} has a {column}.\nChoose another story or column.")
        first, last = scope["slot"][0], workspace.calendar.ends(scope["slot"])[-1]
        periods = Timeline.of(workspace, first, last).periods(period, PERIODS)
        spanned = periods.slots(tweets["slot"]).is_between(periods.slot(first), last, closed="left")
        course = story_course(tweets.filter(spanned), story, periods, by_author=by_author)
    elif stories["hidden"].any():
        cells = cells.with_columns(pl.col("label").replace(NO_STORY, "(no story, or a hidden one)"))
    apart = distinctive_words(workspace, scope, by_author=by_author, limit=limit) if words else None
    plain = pl.col("group").cast(pl.String)
    return Crosstab(
        cells=cells.with_columns(plain),
        groups=groups.with_columns(plain),
        words=None if apart is None else apart.with_columns(plain),
        course=None if course is None else course.with_columns(plain),
        column=column,
        count=count,
        scale=workspace.timescale(),
    )


_COUNTS = (
    pl.len().cast(pl.Int64).alias("tweets"),
    pl.col("who").drop_nulls().n_unique().cast(pl.Int64).alias("authors"),
)


def _cells(tweets: pl.DataFrame, groups: pl.DataFrame, stories: pl.DataFrame, count: Count) -> pl.DataFrame:
    """Give every story and group a row, and the tweets outside these stories a last one.

    An author may be in several stories, so the margins are the groups' own totals and not sums of cells.
    """
    from analytics.proportions import adjusted_residuals

    listed = pl.when(pl.col("story").is_in(stories["story"].implode())).then("story")
    tweets = tweets.with_columns(listed)
    counted = tweets.group_by("story", "group").agg(*_COUNTS).cast({"story": pl.String})
    rest = pl.DataFrame({"story": [None], "label": [NO_STORY]}, {"story": pl.String, "label": pl.String})
    cells = (
        pl.concat([stories.select("story", "label"), rest])
        .join(groups.select("group", group_total=count), how="cross", maintain_order="left_right")
        .join(counted, on=["story", "group"], how="left", nulls_equal=True, maintain_order="left")
        .with_columns(pl.col("tweets", "authors").fill_null(0))
        .with_columns(story_total=pl.sum(count).over("story"))
        .filter(pl.col("story_total") > 0)
    )
    observed, rows, columns = (
        cells[name].cast(pl.Float64).to_numpy() for name in (count, "story_total", "group_total")
    )
    total = int(groups[count].sum())
    residual = adjusted_residuals(observed, rows, columns, total)
    return cells.select(
        "story",
        "group",
        "tweets",
        share=observed / columns,
        residual=pl.Series(residual, nan_to_null=True),
        label="label",
        authors="authors",
        expected=rows * columns / total,
        share_of_story=observed / rows,
        story_total="story_total",
        group_total="group_total",
        z=pl.Series(
            residual if count == "authors" else residual / _design_effects(tweets, cells) ** 0.5,
            nan_to_null=True,
        ),
    )


def _design_effects(tweets: pl.DataFrame, cells: pl.DataFrame) -> Floats:
    """Return the cells' design effects, with each author's tweets as one cluster. A tweet without one stands alone."""
    from analytics.proportions import design_effects

    stories, groups = (cells[name].unique(maintain_order=True) for name in ("story", "group"))
    places = tweets.select(
        pl.col("who").fill_null(pl.max("who").fill_null(-1) + pl.col("who").is_null().cum_sum()),
        pl.col("story").replace_strict(stories, range(len(stories))),
        pl.col("group").replace_strict(groups, range(len(groups))),
    )
    return design_effects(*places.cast(pl.Int64).to_numpy().T).ravel()
