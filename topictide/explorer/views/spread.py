"""Bursts, and the epidemic of any one of them, with a slider for the end of its training."""

from datetime import datetime

import polars as pl

from topictide.core.errors import TopictideError
from topictide.core.stores import Stores
from topictide.explorer import Column, Link, Page, Panel, Select, Slider, TextBox, View, Visit
from topictide.explorer.page import Control, Hidden, Row
from topictide.figures import TimeAxis
from topictide.figures.spread import epidemic
from topictide.studies.spread.counts import Counts, time_text
from topictide.studies.spread.results import Fit
from topictide.studies.spread.settings import SpreadSettings
from topictide.studies.spread.subjects import subject_counts
from topictide.studies.spread.trending import trending

LEAST_TRAINING = 4
"""Windows."""
MARGIN = 0.25
"""The share of a burst's length that is fitted before it, and after it."""
ONE_PEAK = " Set From and Until around one of them."
MODELS = {"": "Deterministic", "stochastic": "With a stochastic band"}


def spread(visit: Visit) -> Page:
    subject = visit.text("tag")
    controls: list[Control] = [TextBox("tag", "Hashtag, word or id", subject)]
    if not subject:
        return Page("Spread", [_bursts(visit)], "Choose a burst to fit an epidemic to it.", controls=controls)
    links = [Link("All bursts", visit.url("/spread"))]
    stochastic = visit.text("model") == "stochastic"
    # Times that were chosen for another subject do not apply to this one.
    same = visit.text("for", subject) == subject
    since, until, train = (visit.text(name) if same else "" for name in ("since", "until", "train"))
    controls += [
        Hidden("for", subject),
        TextBox("since", "From", since, "The strongest burst"),
        TextBox("until", "Until", until, "Its end"),
    ]
    try:
        settings = SpreadSettings(since=since or None, until=until or None, stochastic=stochastic)
        fit = visit.remember(_fit, subject, settings)
    except TopictideError as error:
        panel = Panel("Epidemic", rows=pl.DataFrame(), empty=str(error))
        return Page("Spread", [panel], controls=[*controls, Hidden("train", "")], links=links)
    ends = _training_ends(fit)
    if end := train if train in ends else "":
        fit = visit.remember(_fit, subject, fit.trained_until(end))
    controls += [
        Slider("train", "Train until", ends, end),
        Select("model", "Model", MODELS, "stochastic" if stochastic else ""),
    ]
    facts = {"Verdict": fit.row["verdict"], **fit.supported()}
    lead = fit.meaning() + ONE_PEAK * (fit.row["verdict"] == "several peaks")
    return Page(fit.row["label"], _panels(visit, fit), lead, "Spread", facts, controls, links)


def _address(visit: Visit, burst: Row) -> str | None:
    """Link to the fit of this very burst, with some quiet time on each side."""
    start, end = burst["start"], visit.calendar.ends(pl.Series([burst["end"]]))[0]
    margin = (end - start) * MARGIN
    since, until = (time_text(time, 1, visit.calendar.tz) for time in (start - margin, end + margin))
    return visit.url("/spread", tag=burst["subject"], since=since, until=until)


def _trending(workspace: Stores, run: str | None) -> pl.DataFrame:
    return trending(workspace, run=run)


def _bursts(visit: Visit) -> Panel:
    try:
        rows = visit.remember(_trending, visit.run if visit.runs else None)
    except TopictideError as error:
        return Panel("Bursts", rows=pl.DataFrame(), empty=str(error))
    labelled = pl.col("kind").is_in(["story", "lineage"])
    name = pl.when(labelled).then("label").otherwise("subject")
    return Panel(
        "Bursts",
        "Each takes a far larger share of its slots than is usual for it. Copies and spam do not count.",
        rows=rows.with_columns(name=name, beside=pl.when(~labelled).then("label")),
        columns=[
            Column("name", "Burst", href=lambda row: _address(visit, row)),
            Column("kind", minor=True),
            Column("beside", "Seen with", minor=True),
            Column("start", minor=True),
            "peak",
            Column("end", minor=True),
            Column("tweets", bar=True),
        ],
        empty="Nothing bursts in this workspace. Any word can still be fitted.",
    )


def _counts(workspace: Stores, subject: str) -> Counts:
    return subject_counts(workspace, subject)


def _fit(workspace: Stores, subject: str, settings: SpreadSettings) -> Fit:
    from topictide.studies.spread.fitting import fit_counts

    return fit_counts(Visit(workspace).remember(_counts, subject), settings)


def _training_ends(fit: Fit) -> dict[str, str]:
    times: list[datetime] = fit.curves["time"].to_list()[LEAST_TRAINING:]
    step, tz = fit.counts.step, fit.counts.tz
    return {f"{time:%Y-%m-%dT%H:%M:%SZ}": time_text(time, step, tz) for time in times} | {"": "the end"}


def _panels(visit: Visit, fit: Fit) -> list[Panel]:
    marks, estimates, scores = TimeAxis.of(visit.timescale).marks, fit.estimates(), fit.scores()
    panels = [
        Panel(
            "Epidemic",
            fit.description(),
            chart=lambda width: epidemic(fit, width, marks, titled=False),
            rows=fit.curves,
        ),
        Panel("Estimates", fit.diagnostics(), rows=estimates, columns=estimates.columns, folded=True),
    ]
    if scores.height:
        note = "Error is a share of the later counts. Coverage is the share of them inside the 95% band."
        columns = [Column("forecast"), Column("error", format=".0%"), Column("coverage", format=".0%")]
        panels.insert(1, Panel("Forecast", note, rows=scores, columns=columns))
    return panels


def word_panels(visit: Visit, word: str) -> list[Link]:
    return [Link("Spread", visit.url("/spread", tag=word))]


def lineage_panels(visit: Visit, lineage: Row) -> list[Link]:
    return word_panels(visit, lineage["lineage"])


VIEWS = [
    View("/spread", spread, nav="Spread", order=51, question="Change and spread", needs="slots", prepared={})
]
