"""The commands that a newcomer needs first."""

import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Unpack

import typer

from cli.groups import with_options
from cli.options import (
    HERE,
    Files,
    Folder,
    Format,
    Jobs,
    Output,
    Reset,
    Run,
    RunName,
    Scheduler,
    Seed,
    opened,
)
from cli.output import print_main_stories
from topictide.core.options import (
    RunOptions,
)

app = typer.Typer()


@app.command(short_help="Find the topics of some files, and write a report.")
@with_options
def run(
    files: Files,
    workspace: Folder = HERE,
    name: RunName = None,
    reset: Reset = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    follow: Annotated[
        bool, typer.Option("--follow", help="Keep up with the files as they grow, until Ctrl-C.")
    ] = False,
    format: Output = Format.table,
    **options: Unpack[RunOptions],
) -> None:
    """Ingest files, find their stories, and write report.html."""
    space = opened(workspace)
    for step in (
        space.follow(*files, run=name, reset=reset, jobs=jobs, scheduler=scheduler, **options)
        if follow
        else ()
    ):
        if step.stored:
            typer.echo(f"Stored {step.stored:,} new tweets.", err=True)
    main = space.run(*files, run=name, reset=reset, jobs=jobs, scheduler=scheduler, **options)
    print_main_stories(main, format, tz=space.calendar.tz)


@app.command(short_help="Try it on a generated rumour and its correction.")
def demo(
    workspace: Folder = Path("topictide-demo"),
    lang: Annotated[Literal["ja", "en"], typer.Option(help="The story's language.")] = "ja",
    seed: Seed = 0,
    jobs: Jobs = None,
    format: Output = Format.table,
) -> None:
    """Run on a generated story: a fire, a rumour and its correction."""
    space = opened(workspace)
    print_main_stories(space.demo(lang=lang, seed=seed, jobs=jobs), format, tz=space.calendar.tz)


@app.command()
def explore(
    workspace: Folder = HERE,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="8765 by default, or any that is free.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the explorer in a browser.")] = True,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None, typer.Option(metavar="SECRET", envvar="TOPICTIDE_TOKEN", help="What visitors must know.")
    ] = None,
) -> None:
    """Browse stories, authors and camps in a browser, until Ctrl-C."""
    # Ctrl-C is how this command is meant to end, so it is no failure here.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        opened(workspace).explore(host=host, port=port, token=token, browser=browser) as explorer,
    ):
        explorer.wait()


@app.command()
def report(
    workspace: Folder = HERE,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "--path", "-o", metavar="FILE", help="The workspace's report.html by default."
        ),
    ] = None,
    run: Run = None,
    tweets: Annotated[bool, typer.Option("--tweets", help="Quote typical tweets, and name authors.")] = False,
) -> None:
    """Write a report: one HTML file that works offline."""
    print(opened(workspace).report(output, run=run, tweets=tweets))
