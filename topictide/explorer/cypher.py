"""Cypher that a reader can paste anywhere."""

import json
import re
from collections.abc import Collection
from datetime import UTC, datetime


def cypher(query: str, **parameters: object) -> str:
    """Write each `$name` of a query as a literal."""
    return re.sub(r"\$(\w+)", lambda found: _literal(parameters[found[1]]), _unindented(query))


def _unindented(query: str) -> str:
    """Remove the first line's indent from the lines that have it. Pieces that were pasted in do not."""
    query = query.lstrip("\n")
    indent = query[: len(query) - len(query.lstrip(" "))]
    return "\n".join(line.removeprefix(indent) for line in query.splitlines()).strip()


def _literal(value: object) -> str:
    if isinstance(value, datetime):
        return f'datetime("{value.astimezone(UTC).isoformat().removesuffix("+00:00")}Z")'
    if isinstance(value, Collection) and not isinstance(value, str):
        return f"[{', '.join(map(_literal, value))}]"
    return json.dumps(value, ensure_ascii=False)
