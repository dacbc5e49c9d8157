"""The errors that users are meant to read."""

from graphstore.errors import StoreError

__all__ = ["StoreError", "TopictideError"]


class TopictideError(Exception):
    """Bad input or a bad request. The message names the cause and the fix."""


class OptionError(TopictideError, TypeError):
    """A keyword that the method does not take."""
