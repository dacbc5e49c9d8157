"""Commands that find bursts and fit epidemics."""

import json
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cli.groups import READING, with_options
from cli.options import HERE, Folder, Format, Limit, Output, Run, opened
from cli.output import CONTROL, print_frame, rows_for

if TYPE_CHECKING:
    from topictide.spread.results import Spread

app = typer.Typer()

STORED_COLUMNS = ("subject", "verdict", "start", "end", "r0", "r0_low", "r0_high", "beta", "gamma", "unit")
SERIES = {name: READING[name] for name in ("time", "date_order", "encoding")}
LINE = 100
LONG_LIST = 200
"""How many bursts JSON and CSV get without asking. Each costs a reading of the tweets at its peak."""


def _option(kind: Any, metavar: str | None, help: str, *flags: str) -> Any:
    return Annotated[kind | None, typer.Option(*flags, metavar=metavar, help=help)]


FITTING = {
    "since": _option(str, "TIME", "Start the fit here. By default it starts a little before the burst."),
    "until": _option(str, "TIME", "Leave out what comes from this time on."),
    "train_until": _option(str, "TIME", "Fit what comes before this time, and forecast the rest."),
    "window": _option(
        str, "LENGTH", "Count in windows such as 30s, 5m or 1d. Chosen from the burst by default."
    ),
    "prevalence": _option(
        bool,
        None,
        "Counts are of those now infected, or newly infected. The fit decides by default.",
        "--prevalence/--incidence",
    ),
    "population": _option(float, "N", "How many could be infected and counted. Estimated by default."),
    "initial": _option(float, "N", "How many are infected one window before the first count."),
    "background": _option(
        bool, None, "Fit a steady background, as by default, or none.", "--background/--no-background"
    ),
    "errors": _option(
        str, "counts|gaussian", "The noise: overdispersed counts (the default), or least squares."
    ),
    "stochastic": _option(bool, None, "Add the band of a stochastic SIR.", "--stochastic"),
    "unit": _option(str, "NAME", "Give rates per second, minute, hour, day, week, month or year."),
    "preset": _option(str, "paper", "Use the moving sum, priors and steps of the source paper."),
    "seed": _option(int, "N", "The seed of all that is random. 0 by default."),
    "tz": _option(str, "ZONE", "What a time without a zone means in a series. UTC by default."),
}


@app.command()
def trending(
    workspace: Folder = HERE,
    kind: Annotated[
        str | None, typer.Option(metavar="hashtag|word|lineage", help="Only bursts of this kind.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="Only bursts that peak from this time on.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="Only bursts that peak before this time.")
    ] = None,
    run: Run = None,
    limit: Limit = None,
    format: Output = Format.table,
) -> None:
    """List the hashtags, words and lineages that burst. A table holds 40 words and 10 lineages by default."""
    space = opened(workspace)
    rows = space.trending(
        kind=kind, since=since, until=until, run=run, limit=rows_for(format, limit) or LONG_LIST
    )
    print_frame(rows, format, tz=space.calendar.tz)


@app.command()
@with_options(FITTING, SERIES)
def spread(
    subjects: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TAG]...", help="Hashtags, words or ids of lineages. The strongest burst by default."
        ),
    ] = None,
    workspace: Folder = HERE,
    series: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A CSV of times and counts. May be repeated.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="The series' column, by default its first. May be repeated."),
    ] = None,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the fit, as .svg, .pdf, .png or .html.")
    ] = None,
    stored: Annotated[bool, typer.Option("--stored", help="List the stored fits, and fit nothing.")] = False,
    format: Output = Format.table,
    **options: Any,
) -> None:
    """Fit an SIR epidemic to a burst, compare several, or forecast one."""
    from topictide.figures import check_ending

    space = opened(workspace)
    if stored:
        print_frame(space.stored_fits(), format, tz=space.calendar.tz, brief=STORED_COLUMNS)
        return
    if figure:
        check_ending(figure)
    result = space.spread(*subjects or (), series=series, columns=column or (), **options)
    if format is Format.json:
        records = [fit.record() for fit in result.fits]
        print(json.dumps(records if len(records) > 1 else records[0], ensure_ascii=False))
    elif format is Format.csv:
        print_frame(result.table, format)
    else:
        _describe(result)
    if figure:
        result.save_figure(figure)


def _describe(result: "Spread") -> None:
    if len(result.fits) > 1:
        print_frame(result.comparison(), Format.table)
    for fit in result.fits:
        for text in ("{label}: {verdict}. {reason}".format_map(fit.row), fit.description()):
            print(textwrap.fill(CONTROL.sub(" ", text), LINE))
        if len(result.fits) == 1:
            print_frame(fit.estimates(), Format.table)
        if (scores := fit.scores()).height:
            print_frame(scores, Format.table)
        elif fit is not result.fits[-1]:
            print()
