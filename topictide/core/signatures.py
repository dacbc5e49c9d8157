"""Turning a function into a public method, whose every option is in its signature."""

import difflib
import functools
import inspect
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar, cast, get_args, get_type_hints

from topictide.core.errors import OptionError

F = TypeVar("F", bound=Callable[..., Any])


def spelled_out(function: Callable[..., Any]) -> inspect.Signature:
    """Return a function's signature with `**options: Unpack[Set]` replaced by that set's annotated keywords."""
    signature = inspect.signature(function, eval_str=True)
    named = [own for own in signature.parameters.values() if own.kind is not own.VAR_KEYWORD]
    sets = [
        get_args(own.annotation)[0] for own in signature.parameters.values() if own.kind is own.VAR_KEYWORD
    ]
    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for options in sets
        for name, annotation in get_type_hints(options, include_extras=True).items()
    ]
    return signature.replace(parameters=[*named, *keywords])


def public(function: F) -> F:
    """Show a function's options to `help()`, and answer a wrong keyword with the nearest right one.

    An option of a set does not reach the function if it is None.
    """
    signature = spelled_out(function)
    own = inspect.signature(function).parameters
    _, *parameters = signature.parameters.values()
    keywords = [each.name for each in parameters if each.kind is not each.VAR_POSITIONAL]

    @functools.wraps(function)
    def method(*args: Any, **given: Any) -> Any:
        for name in given.keys() - keywords:
            nearest = difflib.get_close_matches(name, keywords, 1)
            fix = (
                f"Did you mean {nearest[0]!r}?"
                if nearest
                else f"Its options are: {', '.join(keywords) or 'none'}."
            )
            raise OptionError(f"{function.__name__} has no option {name!r}.\n{fix}")
        return function(
            *args, **{name: value for name, value in given.items() if name in own or value is not None}
        )

    added = {each.name: get_args(each.annotation) for each in parameters if each.name not in own}
    plain = [
        each.replace(annotation=added[name][0]) if name in added else each
        for name, each in signature.parameters.items()
    ]
    vars(method)["__signature__"] = signature.replace(parameters=plain)
    method.__annotations__ = {each.name: each.annotation for each in plain} | {
        "return": signature.return_annotation
    }
    described = (
        textwrap.fill(f"{name}: {help.text}", 100, subsequent_indent="    ")
        for name, (_, help) in added.items()
    )
    method.__doc__ = "\n\n".join(filter(None, [inspect.getdoc(function), "\n".join(described)]))
    return cast(F, method)
