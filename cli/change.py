"""How it changed and spread."""

import json
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Unpack

import typer

from cli.groups import with_options
from cli.options import (
    HERE,
    Count,
    Figure,
    Folder,
    Format,
    Limit,
    Output,
    Run,
    Since,
    Until,
    opened,
)
from cli.output import CONTROL, draw, print_frame, print_sections, rows_for
from topictide.core.options import (
    SeriesOptions,
    SpreadOptions,
)

if TYPE_CHECKING:
    from topictide import Spread

app = typer.Typer()

Word = Annotated[str, typer.Argument(help="A word or phrase. Commas part several spellings.")]
Period = Annotated[
    str | None,
    typer.Option(
        metavar="WIDTH", help="The width of a period, such as 1d or 10y. Chosen from the data by default."
    ),
]
SentimentFile = Annotated[
    Path | None,
    typer.Option("--lexicon", metavar="FILE", help="A CSV file of words with a valence, an emotion or both."),
]
STORED_COLUMNS = ("subject", "verdict", "start", "end", "r0", "r0_low", "r0_high", "beta", "gamma", "unit")
LINE = 100
LONG_LIST = 200
"""How many bursts JSON and CSV get without asking. Each costs a reading of the tweets at its peak."""
BREAK_COLUMNS = (
    "index",
    "time",
    "kind",
    "strength",
    "ratio",
    "rose",
    "fell",
    "topics",
    "event",
    "event_time",
)
ENTITY_COLUMNS = {
    "periods": ("entity", "period", "mentions", "per_million", "drift", "sentiment", "emotion", "neighbours"),
    "senses": ("entity", "sense", "share", "peak", "sentiment", "words"),
    "comparison": ("period", "similarity", "first_more", "second_more"),
}
SHOWN_WORDS = 5


@app.command(short_help="List the stories, hashtags and words that burst.")
def trending(
    workspace: Folder = HERE,
    kind: Annotated[
        Literal["story", "hashtag", "word", "lineage"] | None, typer.Option(help="Only bursts of this kind.")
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
    """List the stories, hashtags, words and lineages that burst. A table holds 40 words, 10 stories and 10 lineages."""
    space = opened(workspace)
    rows = space.trending(
        kind=kind, since=since, until=until, run=run, limit=rows_for(format, limit) or LONG_LIST
    )
    print_frame(rows, format, tz=space.calendar.tz)


@app.command(short_help="Fit an epidemic to a burst, or forecast it.")
@with_options
def spread(
    subjects: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TAG]...", help="Hashtags, words, stories or lineages. The strongest burst by default."
        ),
    ] = None,
    workspace: Folder = HERE,
    series: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A CSV of times and counts. May be repeated.")
    ] = None,
    figure: Figure = None,
    stored: Annotated[bool, typer.Option("--stored", help="List the stored fits, and fit nothing.")] = False,
    format: Output = Format.table,
    **options: Unpack[SpreadOptions],
) -> None:
    """Fit an SIR epidemic to a burst, compare several, or forecast one."""
    space = opened(workspace)
    if stored:
        print_frame(space.stored_fits(), format, tz=space.calendar.tz, brief=STORED_COLUMNS)
        return
    result = space.spread(*subjects or (), series=series, **options)
    if format is Format.json:
        records = [fit.record() for fit in result.fits]
        print(json.dumps(records if len(records) > 1 else records[0], ensure_ascii=False))
    elif format is Format.csv:
        print_frame(result.table, format)
    else:
        _describe(result)
    draw(result, figure)


@app.command(short_help="Find where the stream, a word or a series changes.")
@with_options
def breakpoints(
    subject: Annotated[
        str | None,
        typer.Argument(metavar="[WORD]", help="A word, a phrase or a lineage's id. Else the whole stream."),
    ] = None,
    workspace: Folder = HERE,
    series: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A CSV file of times and values, in place of the workspace."),
    ] = None,
    method: Annotated[Literal["calibrated", "akcora"], typer.Option(help="The detector.")] = "calibrated",
    since: Since = None,
    until: Until = None,
    run: Run = None,
    lexicon: SentimentFile = None,
    figure: Figure = None,
    format: Output = Format.table,
    **reading: Unpack[SeriesOptions],
) -> None:
    """Find where the stream, a word, a lineage or a series changes. "No break" is a normal answer."""
    space = opened(workspace)
    breaks = space.breakpoints(
        subject, series=series, method=method, since=since, until=until, run=run, lexicon=lexicon, **reading
    )
    draw(breaks, figure)
    if format is not Format.table:
        print_frame(breaks, format)
    elif breaks.is_empty():
        print("No break.")
    elif series:
        print_frame(breaks, format, tz=breaks.tz)
    else:
        filled = [name for name in BREAK_COLUMNS if any(breaks[name].to_list())]
        shown = breaks.with_columns(breaks["topics"].list.join("; ")).select(filled)
        tweets = breaks.select("time", text="tweets").explode("text").drop_nulls()
        print_sections({"breaks": shown, "typical_tweets": tweets}, format, tz=space.calendar.tz)


@app.command(short_help="Show how the talk around a word changes.")
def entity(
    word: Annotated[
        str | None,
        typer.Argument(help="A word or phrase. Commas part several spellings.", show_default=False),
    ] = None,
    other: Annotated[
        str | None, typer.Argument(help="A second entity, to compare it with.", show_default=False)
    ] = None,
    workspace: Folder = HERE,
    period: Period = None,
    since: Since = None,
    until: Until = None,
    lexicon: SentimentFile = None,
    exact: Annotated[bool, typer.Option("--exact", help="Read every mention, not a sample.")] = False,
    limit: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many words to list, if none is named.")
    ] = 20,
    figure: Figure = None,
    format: Output = Format.table,
) -> None:
    """Show how a word's frequency, neighbours, senses and sentiment change. With none, list those that changed most."""
    space = opened(workspace)
    if word is None:
        if figure:
            raise typer.BadParameter("Name the word to draw.", param_hint="--figure")
        print_frame(
            space.changed(period=period, since=since, until=until, limit=limit), format, tz=space.calendar.tz
        )
        return
    found = space.entity(word, other, period=period, since=since, until=until, lexicon=lexicon, exact=exact)
    draw(found, figure)
    sections = dict(found)
    if format is Format.table:
        sections = {name: sections[name] for name in ENTITY_COLUMNS if name in sections}
        sections["periods"] = sections["periods"].filter(sections["periods"]["mentions"] > 0)
    brief = {
        name: [own for own in columns if other or own != "entity"] for name, columns in ENTITY_COLUMNS.items()
    }
    print_sections(sections, format, tz=space.calendar.tz, brief=brief)


@app.command(short_help="Show the sentiment of lineages and their replies.")
def reactions(
    id: Annotated[
        str | None, typer.Argument(help="A lineage's id. Else all of them.", show_default=False)
    ] = None,
    workspace: Folder = HERE,
    run: Run = None,
    lexicon: SentimentFile = None,
    limit: Limit = None,
    format: Output = Format.table,
) -> None:
    """Show the sentiment of lineages over time, and of the replies to their tweets."""
    space = opened(workspace)
    sections = space.reactions(id, run=run, lexicon=lexicon)
    lineages = sections["lineages"][: rows_for(format, limit)]
    slots = sections["slots"].join(lineages, on="lineage", how="semi", maintain_order="left")
    if format is Format.table:
        slots = slots.drop("lineage", "label") if id else slots.clear()
    print_sections({"lineages": lineages, "slots": slots}, format, tz=space.calendar.tz, main="slots")


@app.command(short_help="List the flash and the stable lineages.")
def turnover(
    workspace: Folder = HERE,
    run: Run = None,
    slot: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="The slot of the transition matrix. The busiest by default."),
    ] = None,
    limit: Count = 10,
    figure: Figure = None,
    format: Output = Format.table,
) -> None:
    """List the flash and the stable lineages. JSON and --figure add new topics by slot, and a transition matrix."""
    space = opened(workspace)
    sections = space.turnover(run=run, slot=slot, limit=limit)
    draw(sections, figure)
    shown = {kind: sections[kind] for kind in ("flash", "stable")} if format is Format.table else sections
    print_sections(shown, format, tz=space.calendar.tz)


@app.command(short_help="Measure how sentiment passes between words.")
def regression(
    workspace: Folder = HERE,
    period: Period = None,
    since: Since = None,
    until: Until = None,
    lexicon: SentimentFile = None,
    format: Output = Format.table,
) -> None:
    """Measure how far words take on the sentiment of their neighbours. This shows association, not cause."""
    print_frame(
        opened(workspace).regression(period=period, since=since, until=until, lexicon=lexicon), format
    )


@app.command(short_help="List the words likeliest to come with a word.")
def bayes(
    word: Word,
    workspace: Folder = HERE,
    given: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="Another word of the same text. May be repeated.")
    ] = None,
    period: Period = None,
    since: Since = None,
    until: Until = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The most words of each period.")
    ] = None,
    format: Output = Format.table,
) -> None:
    """List the words likeliest to come with an entity in each period, by Naive Bayes."""
    space, limit = opened(workspace), limit or (SHOWN_WORDS if format is Format.table else None)
    rows = space.bayes(word, given or (), period=period, since=since, until=until, limit=limit)
    print_frame(rows, format, tz=space.calendar.tz)


@app.command(short_help="Find what comes before a word's sentiment changes.")
def sequences(
    word: Word,
    workspace: Folder = HERE,
    state: Annotated[
        Literal["sentiment", "sense"], typer.Option(help="What counts as its state.")
    ] = "sentiment",
    period: Period = None,
    since: Since = None,
    until: Until = None,
    lexicon: SentimentFile = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many sequences to list.")] = 10,
    format: Output = Format.table,
) -> None:
    """Find what comes before an entity changes state, and forecast the next state, with a back-test."""
    space = opened(workspace)
    sections = dict(
        space.sequences(
            word, state=state, period=period, since=since, until=until, lexicon=lexicon, limit=limit
        )
    )
    if format is Format.table:
        del sections["states"]
    print_sections(sections, format, tz=space.calendar.tz)


def _describe(result: "Spread") -> None:
    if len(result.fits) > 1:
        print_frame(result.comparison(), Format.table)
    for fit in result.fits:
        verdict = f"{fit.row['label']}: {fit.row['verdict']}. {fit.meaning()} {fit.advice()}"
        for text in (verdict, f"{fit.description()} {fit.diagnostics()}"):
            print(textwrap.fill(CONTROL.sub(" ", text), LINE))
        if len(result.fits) == 1:
            print_frame(fit.estimates(), Format.table)
        if (scores := fit.scores()).height:
            print_frame(scores, Format.table)
        elif fit is not result.fits[-1]:
            print()
