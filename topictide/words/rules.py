"""Chooses the rules that read a cleaned text."""

from functools import cache, lru_cache, partial

from topictide.words.japanese import Japanese
from topictide.words.language import UNKNOWN, has_japanese_script, is_confirmed, is_japanese, vote
from topictide.words.lemmas import is_english
from topictide.words.lexicon import Lexicon
from topictide.words.spaced import Spaced
from topictide.words.terms import Terms


class Rules:
    def __init__(self, lexicon: Lexicon) -> None:
        self._terms = Terms(lexicon)
        self._spaced = cache(partial(Spaced, lexicon=lexicon))
        self._english = self._spaced("en", ("en",))
        self._japanese = Japanese(self._english, lexicon)

    def words(self, text: str, lang: str) -> str:
        """Return the words, with END after each."""
        return self._reader(text, lang).words(self._terms.mark(text))

    def readings(self, text: str) -> list[str]:
        """The words of a lower-case query under each set of rules that may have stored them."""
        marked = self._terms.mark(text)
        readings = [self._english.words(marked), self._spaced("en", ()).words(marked)]
        if has_japanese_script(text):
            return [self._japanese.words(marked), *readings]
        # The Spanish dictionary takes a third of a second to load.
        if all(map(is_english, text.split())):
            return readings
        return [*readings, self._spaced("es", ("es", "en")).words(marked)]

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
            return self._spaced(lang, ("es", "en") if lang == "es" else ())
        return self._spaced("en", ("en", "es")) if lang == "es" else self._english


@lru_cache(maxsize=2)
def rules_for(lexicon: Lexicon) -> Rules:
    """The rules keep their caches from one slot to the next."""
    return Rules(lexicon)
