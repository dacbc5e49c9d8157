"""Chooses the rules that read a cleaned text."""

from functools import lru_cache

from topictide.words.japanese import Japanese
from topictide.words.language import UNKNOWN, is_confirmed, is_japanese, vote
from topictide.words.lexicon import Lexicon
from topictide.words.spaced import Spaced
from topictide.words.terms import Terms


class Rules:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._terms = Terms(lexicon)
        self._english = Spaced("en", ("en",), lexicon)
        self._japanese = Japanese(self._english, lexicon)
        self._others: dict[tuple[str, tuple[str, ...]], Spaced] = {}

    def words(self, text: str, lang: str) -> list[str]:
        return self._reader(text, lang).words(self._terms.mark(text))

    def _reader(self, text: str, lang: str) -> Spaced | Japanese:
        if is_japanese(text, lang):
            return self._japanese
        if lang == "en":
            return self._english
        confirmed = is_confirmed(text, lang)
        if not confirmed and (voted := vote(text)) not in ("en", UNKNOWN):
            lang, confirmed = voted, True
        # Where nothing bears the language out, English comes first, so that its words keep one lemma.
        if confirmed:
            key = lang, ("es", "en") if lang == "es" else ()
        elif lang == "es":
            key = "en", ("en", "es")
        else:
            return self._english
        if key not in self._others:
            self._others[key] = Spaced(*key, self._lexicon)
        return self._others[key]


@lru_cache(maxsize=2)
def rules_for(lexicon: Lexicon) -> Rules:
    """The rules keep their caches from one slot to the next."""
    return Rules(lexicon)
