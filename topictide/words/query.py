"""The ways in which what a user types may be stored."""

from topictide.words.lexicon import Lexicon
from topictide.words.spelling import plain
from topictide.words.tokeniser import NO_LEXICON


def query_forms(query: str, lexicon: Lexicon = NO_LEXICON) -> list[tuple[str, ...]]:
    """Return the stored forms of a query, best first. Each is a tuple of words that must all be present."""
    from topictide.words.rules import rules_for

    if not (text := plain(query).replace("\0", " ")):
        return []
    rules = rules_for(lexicon)
    forms = [
        (text,),
        tuple(rules.words(text, "en")),
        tuple(rules.words(text, "ja")),
        tuple(rules.words(text, "es")),
    ]
    return list(dict.fromkeys(filter(None, forms)))
