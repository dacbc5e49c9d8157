"""Commands that find change."""

from pathlib import Path
from typing import Annotated, Any

import typer

from cli.groups import READING, with_options
from cli.options import HERE, Folder, Format, Limit, Output, Run, Since, Until, opened
from cli.output import print_frame, print_sections, rows_for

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
Figure = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also draw it, as .svg, .pdf, .png or .html.")
]

SERIES = {name: READING[name] for name in ("time", "tz", "date_order", "encoding")} | {
    "columns": Annotated[
        list[str] | None,
        typer.Option("--column", metavar="COLUMN", help="A column of the series to use. All by default."),
    ]
}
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
SHOWN = {
    "periods": ("entity", "period", "mentions", "per_million", "drift", "sentiment", "emotion", "neighbours"),
    "senses": ("entity", "sense", "share", "peak", "sentiment", "words"),
    "comparison": ("period", "similarity", "first_more", "second_more"),
}
SHOWN_WORDS = 5


@app.command()
@with_options(SERIES)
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
    method: Annotated[str, typer.Option(metavar="calibrated|akcora", help="The detector.")] = "calibrated",
    since: Since = None,
    until: Until = None,
    run: Run = None,
    lexicon: SentimentFile = None,
    figure: Figure = None,
    format: Output = Format.table,
    **reading: Any,
) -> None:
    """Find where the stream, a word, a lineage or a series changes. "No break" is a normal answer."""
    space = opened(workspace)
    options: dict[str, Any] = {
        "method": method,
        "since": since,
        "until": until,
        "run": run,
        "lexicon": lexicon,
        "figure": figure,
    }
    breaks = space.breakpoints(subject, series=series, **options, **reading)
    if format is not Format.table:
        print_frame(breaks, format)
    elif breaks.is_empty():
        print("No break.")
    elif series:
        print_frame(breaks, format, tz=reading.get("tz", "UTC"))
    else:
        filled = [name for name in BREAK_COLUMNS if any(breaks[name].to_list())]
        shown = breaks.with_columns(breaks["topics"].list.join("; ")).select(filled)
        tweets = breaks.select("time", text="tweets").explode("text").drop_nulls()
        print_sections({"breaks": shown, "typical_tweets": tweets}, format, tz=space.calendar.tz)


@app.command()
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
    sections = space.entity(
        word, other, period=period, since=since, until=until, lexicon=lexicon, exact=exact, figure=figure
    )
    if format is Format.table:
        sections = {name: sections[name] for name in SHOWN if name in sections}
        sections["periods"] = sections["periods"].filter(sections["periods"]["mentions"] > 0)
    brief = {name: [own for own in columns if other or own != "entity"] for name, columns in SHOWN.items()}
    print_sections(sections, format, tz=space.calendar.tz, brief=brief)


@app.command()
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


@app.command()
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


@app.command()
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


@app.command()
def sequences(
    word: Word,
    workspace: Folder = HERE,
    state: Annotated[
        str, typer.Option(metavar="sentiment|sense", help="What counts as its state.")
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
    sections = space.sequences(
        word, state=state, period=period, since=since, until=until, lexicon=lexicon, limit=limit
    )
    if format is Format.table:
        del sections["states"]
    print_sections(sections, format, tz=space.calendar.tz)
