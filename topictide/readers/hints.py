"""What to tell a user whose table lacks a column."""

import re
from collections.abc import Iterable

from topictide.core.errors import TopictideError

_MOST_NAMES = 100


class MissingColumnError(TopictideError):
    """The message completes a sentence that starts with the file's name."""


def listed(header: Iterable[str]) -> str:
    shown = ["".join(filter(str.isprintable, name.strip()[:200])) for name in header if name.strip()]
    more = f" and {len(shown) - _MOST_NAMES} more" if len(shown) > _MOST_NAMES else ""
    return f"Its columns are: {', '.join(shown[:_MOST_NAMES]) or 'none'}{more}."


def option(role: str, column: str) -> str:
    """Spell an option as a shell takes it."""
    return f"--{role} {column}" if re.fullmatch(r"[\w.-]+", column) else f'--{role} "{column}"'


def missing(role: str, header: Iterable[str], likely: Iterable[str]) -> str:
    """Suggest the first of the `likely` columns, each of which would work."""
    return (
        f"has no {role} column. {listed(header)}\nName one with {option(role, next(iter(likely), 'COLUMN'))}."
    )
