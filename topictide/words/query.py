"""The ways in which what a user types may be stored."""

import re
from functools import lru_cache

from topictide.words.clitics import bare_arabic, bare_korean
from topictide.words.corrections import CORRECTIONS
from topictide.words.japanese import join
from topictide.words.lemmas import lemma
from topictide.words.lexicon import Lexicon
from topictide.words.morphemes import Role, morphemes
from topictide.words.rules import rules_for
from topictide.words.spelling import ARABIC, END, HANGUL, HIRAGANA, LEMMA, plain
from topictide.words.tokeniser import NO_LEXICON

_ENDINGS = ("s", "es", "d", "ed", "ing", "ies", "ied")


def query_forms(query: str, lexicon: Lexicon = NO_LEXICON) -> list[tuple[str, ...]]:
    """Return the runs of words that the tokeniser may make of a phrase, the likeliest first.

    A phrase is too short to show its language, so it is read as written, as English and as Spanish.
    """

    if not (text := plain(re.sub(r"[\x00-\x1f]", " ", query))):
        return []
    first, *others = (
        tuple(word.rpartition(LEMMA)[2] for word in words.split(END)[:-1])
        for words in rules_for(lexicon).readings(text)
    )
    return list(dict.fromkeys(filter(None, [first, (dict(lexicon.synonyms).get(text, text),), *others])))


@lru_cache(maxsize=4096)
def inflections(word: str, lexicon: Lexicon, langs: tuple[str, ...] = ("en",)) -> frozenset[str]:
    """Return the stored words that count as a word, which is given in the stored spelling."""

    found = {word, *plain_predicate(word)}
    if re.fullmatch(f"[{HANGUL}]+", word):
        found.add(bare_korean(word))
    elif re.fullmatch(f"[{ARABIC}]+", word):
        found.add(bare_arabic(word))
    for lang in langs:
        # Names and words in capitals are stored with their endings, so the lemma alone would miss them.
        base = lemma(word, (lang,))
        guesses = {stem + ending for stem in (base, base[:-1], base + base[-1]) for ending in _ENDINGS}
        found |= {
            base,
            *(form for form in (*guesses, *CORRECTIONS.get(lang, ())) if lemma(form, (lang,)) == base),
        }
    # The dictionary takes many participles for nouns, so "flood" would miss "flooding".
    found |= {form[:-2] + "ing" for form in found if form.endswith("ed") and lemma(form, ("en",)) != form}
    synonyms = dict(lexicon.synonyms)
    return frozenset(found | {synonyms[form] for form in found if form in synonyms})


def plain_predicate(word: str) -> set[str]:
    """The stored form of a Japanese verb or adjective with its endings. Anything longer has none."""

    if not re.search(f"[{HIRAGANA}]$", word):
        return set()
    tagged = morphemes(word)
    roles = {morpheme.role for morpheme in tagged}
    whole = tagged[0].role is Role.PREDICATE and roles <= {Role.PREDICATE, Role.HELPER, Role.NEGATION}
    words = set(join(tagged)) if whole else set()
    return words if len(words) == 1 and words != {"ない"} else set()
