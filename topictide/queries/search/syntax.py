"""The grammar of a query. As in Twitter's API, a space binds more tightly than OR."""

import re
from collections.abc import Callable

from topictide.core.errors import TopictideError
from topictide.queries.search.terms import AllOf, AnyOf, Not, Query

# A comma between digits is part of a number.
_BARE = r'(?:[^\s(),"]|(?<=\d),(?=\d))+'
_TOKEN = re.compile(
    rf'[(),]|-(?=[^\s),])|(?:(?P<field>[^\W\d][\w.-]*|"[^"]+"):(?!//))?(?P<value>"[^"]*"|{_BARE})|"'
)
_STRAIGHTEN = str.maketrans("“”„＂", '""""')
DEEPEST = 50

ReadTerm = Callable[[str, str, bool], Query]
"""From a term's field, which may be empty, its value, and whether that was quoted."""


def parse(text: str, read_term: ReadTerm) -> Query:
    tokens = list(_TOKEN.finditer(text.translate(_STRAIGHTEN)))[::-1]

    def fault(cause: str) -> TopictideError:
        return TopictideError(
            f"The query {text!r} {cause}.\n"
            'Write, for example: ferry (fire OR smoke) -drill "north quay". Put signs to be found in quotes.'
        )

    def ahead() -> str:
        return tokens[-1][0] if tokens else ""

    def alternatives(depth: int) -> Query:
        parts = [conjunction(depth)]
        while ahead() in ("OR", ","):
            tokens.pop()
            parts.append(conjunction(depth))
        return AnyOf(tuple(parts)) if parts[1:] else parts[0]

    def conjunction(depth: int) -> Query:
        parts = [term(depth)]
        while ahead() not in ("", "OR", ",", ")"):
            if ahead() == "AND":
                tokens.pop()
            parts.append(term(depth))
        return AllOf(tuple(parts)) if parts[1:] else parts[0]

    def term(depth: int) -> Query:
        if ahead() in ("", "OR", "AND", ",", ")"):
            raise fault(f"lacks a word before {ahead()}" if ahead() else "ends where a word should be")
        if depth > DEEPEST:
            raise fault("is nested too deeply")
        token = tokens.pop()
        if value := token["value"]:
            if not token["field"] and re.fullmatch(r"(from|lang|since|until|story|concept):", value):
                raise fault(f"has nothing straight after {value}")
            return read_term((token["field"] or "").strip('"'), value.strip('"'), value[0] == '"')
        if token[0] == "-":
            return Not(term(depth + 1))
        if token[0] == '"':
            raise fault("has a quotation mark that is not closed")
        inside = alternatives(depth + 1)
        if not tokens:
            raise fault("has a bracket that is not closed")
        tokens.pop()
        return inside

    query = alternatives(0)
    if tokens:
        raise fault("closes a bracket that is not open")
    return query
