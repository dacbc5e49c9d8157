"""Chooses the rules that read a cleaned text."""

from functools import cache, lru_cache, partial

from topictide.words.chinese import Chinese
from topictide.words.function_words import FUNCTION_WORDS
from topictide.words.japanese import Japanese
from topictide.words.language import FEW_WORDS, UNKNOWN, has_japanese_script, is_confirmed, is_japanese, vote
from topictide.words.lemmas import LEMMATISED, is_english
from topictide.words.lexicon import Lexicon
from topictide.words.spaced import Spaced
from topictide.words.terms import Terms

_OTHERS_IN_ARABIC_SCRIPT = ("fa", "ur", "ps", "sd", "ug", "ku", "ckb")


class Rules:
    def __init__(self, lexicon: Lexicon) -> None:
        self._terms = Terms(lexicon)
        self._spaced = cache(partial(Spaced, lexicon=lexicon))
        self._english = self._spaced("en", ("en",))
        self._japanese = Japanese(self._english, lexicon)
        self._chinese = Chinese(self._english)

    def words(self, text: str, lang: str, dictionary: str) -> str:
        """Return the words, with END after each. `dictionary` names a language whose lemmas may be used."""
        return self._reader(text, lang, dictionary).words(self._terms.mark(text))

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

    def _reader(self, text: str, lang: str, dictionary: str) -> Spaced | Japanese | Chinese:
        if is_japanese(text, lang):
            return self._japanese
        if lang in ("en", "ar"):
            return self._english
        if lang == "zh":
            return self._chinese
        if lang in _OTHERS_IN_ARABIC_SCRIPT:
            listed = lang if lang in FUNCTION_WORDS else "en"
            return self._spaced(listed, ("en", "fa") if lang == dictionary == "fa" else ("en",), arabic=False)
        confirmed = is_confirmed(text, lang)
        # A language with no list cannot be confirmed, so a long text in the slot's language is trusted.
        trusted = lang == dictionary and lang not in FUNCTION_WORDS and text.count(" ") >= FEW_WORDS
        if not confirmed and not trusted and (voted := vote(text)) not in ("en", UNKNOWN):
            lang, confirmed = voted, True
        dictionary = "es" if lang == "es" else dictionary
        own = (dictionary,) if dictionary in LEMMATISED and dictionary != "en" else ()
        if confirmed:
            return self._spaced(lang, (*own, "en") if own and lang == dictionary else ())
        # Where the language is unconfirmed, English comes first, so that its words keep one lemma.
        return self._spaced("en", ("en", *own))


@lru_cache(maxsize=2)
def rules_for(lexicon: Lexicon) -> Rules:
    """The rules keep their caches from one slot to the next."""
    return Rules(lexicon)
