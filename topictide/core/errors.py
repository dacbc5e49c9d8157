"""The errors that users are meant to read."""

from typing import get_args

from graphstore.errors import StoreError

__all__ = ["StoreError", "TopictideError"]


class TopictideError(Exception):
    """Bad input or a bad request. The message names the cause and the fix."""


class OptionError(TopictideError, TypeError):
    """A keyword that the method does not take."""


def check_choice(option: str, value: object, choices: object) -> None:
    """Refuse a value that is not among those of a `Literal` type."""
    if value not in (allowed := get_args(choices)):
        raise TopictideError(f"--{option} cannot be {value!r}.\nChoose from: {', '.join(allowed)}.")
