"""Giving a command a set of options that `topictide.core.options` declares."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from topictide.core.signatures import spelled_out

Command = Callable[..., None]


def with_options(command: Command) -> Command:
    """Turn a command's `**options: Unpack[Set]` into options. Only those that the user sets arrive there."""
    own = inspect.signature(command).parameters

    @functools.wraps(command)
    def given_only(**values: Any) -> None:
        command(**{name: value for name, value in values.items() if name in own or value is not None})

    parameters = [
        each if name in own else _option(each) for name, each in spelled_out(command).parameters.items()
    ]
    vars(given_only)["__signature__"] = inspect.Signature(parameters)
    given_only.__annotations__ = {each.name: each.annotation for each in parameters}
    return given_only


def _option(keyword: inspect.Parameter) -> inspect.Parameter:
    """Of the types that Python may give, the command line takes a list if there is one, and else the first."""
    types, help = get_args(keyword.annotation)
    kind, metavar = list[str] if Sequence[str] in get_args(types) else get_args(types)[0], help.metavar
    if get_origin(kind) is Literal:
        kind, metavar = str, "|".join(get_args(kind))
    flags = help.flags or f"--{keyword.name.replace('_', '-')}"
    option = typer.Option(*flags.split(), metavar=metavar, help=help.text)
    return keyword.replace(annotation=Annotated[kind | None, option])
