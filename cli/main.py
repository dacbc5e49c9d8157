"""The `topictide` program: its commands, its messages and its exit status."""

import atexit
import errno
import gc
import io
import logging
import os
import signal
import sys
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from cli import analysis, change, disagreed, happened, results, start, upkeep, who
from cli.output import CONTROL
from topictide import StoreError, TopictideError

SECTIONS = {
    "Start here": start.app,
    "What happened?": happened.app,
    "Who said it?": who.app,
    "Who disagreed?": disagreed.app,
    "How did it change and spread?": change.app,
    "Analyse further": analysis.app,
    "Take results away": results.app,
    "Look after a workspace": upkeep.app,
}


class _Sections(TyperGroup):
    """Lists the commands under the questions that they answer."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, section in SECTIONS.items():
            commands = typer.main.get_group(section).commands
            if rows := [(f"{name:11}", own.get_short_help_str(200)) for name, own in commands.items()]:
                formatter.write(f"\n{title}\n")
                with formatter.indentation():
                    formatter.write_dl(rows)


app = typer.Typer(
    cls=_Sections,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for section in SECTIONS.values():
    app.add_typer(section)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"topictide {version('topictide')}")
        raise typer.Exit


@app.callback()
def topictide(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit."),
    ] = False,
) -> None:
    """Find topics in timestamped posts, who holds them, and how they change.

    Start with `topictide demo`, or with `topictide run FILE`.
    """


class _Messages(logging.Handler):
    """Writes to whatever standard error is now, since a progress bar puts its own in place."""

    def emit(self, record: logging.LogRecord) -> None:
        _say(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


class _Interrupted(BaseException):
    """Ctrl-C, under a name that Typer does not swallow."""


def _interrupt(*_: object) -> NoReturn:
    raise _Interrupted


def _say(message: str) -> None:
    print(*(CONTROL.sub(" ", line) for line in message.split("\n")), sep="\n", file=sys.stderr)


def _fail(message: str, status: int = 1) -> NoReturn:
    _say(message)
    sys.exit(status)


def main() -> None:
    # Searching the libraries' objects for cycles, as they load and again at exit, would take a quarter of a command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # polars would give memory back within a second of each step, and the next would fault every page in again.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:5000")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    log = logging.getLogger("topictide")
    log.setLevel(logging.INFO)
    log.addHandler(_Messages())
    signal.signal(signal.SIGINT, _interrupt)
    try:
        app(prog_name="topictide")
    except (TopictideError, StoreError) as error:
        _fail(f"Error: {error}")
    except _Interrupted:
        _fail("Stopped. Nothing is lost: run the command again to complete it.", 130)
    except OSError as error:
        fix = (
            "Nothing is lost. Free some space and run the command again."
            if error.errno in (errno.ENOSPC, errno.EDQUOT)
            else "Check the path, your right to use it and the space on its disk, then run the command again."
        )
        _fail(f"Error: {error}\n{fix}")
