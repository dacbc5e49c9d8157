"""The ways in which what a user types may be stored."""

import re

from topictide.words.lexicon import Lexicon
from topictide.words.spelling import END, LEMMA, plain
from topictide.words.tokeniser import NO_LEXICON


def query_forms(query: str, lexicon: Lexicon = NO_LEXICON) -> list[tuple[str, ...]]:
    """Return the stored forms of a query, best first. Each is a tuple of words that must all be present.

    A query is too short to show its language, so it is read as written, as English and as Spanish.
    """
    from topictide.words.rules import rules_for

    if not (text := plain(re.sub(r"[\x00-\x1f]", " ", query))):
        return []
    readings = [
        tuple(word.rpartition(LEMMA)[2] for word in words.split(END)[:-1])
        for words in rules_for(lexicon).readings(text)
    ]
    first, *others = readings
    whole = dict(lexicon.synonyms).get(text, text)
    # A phrase is often a hashtag too, and a name is often an account.
    joined = text.replace(" ", "")
    forms = [first, (whole,), *others, (joined,)]
    if re.fullmatch(r"@?[a-z0-9_]+", joined):
        forms.append((joined[1:] if joined.startswith("@") else "@" + joined,))
    return list(dict.fromkeys(tuple(dict.fromkeys(form)) for form in forms if form))
