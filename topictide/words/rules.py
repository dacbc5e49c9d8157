"""Chooses the rules that read a cleaned text."""

from collections import defaultdict
from functools import cache, lru_cache, partial
from itertools import chain

import numpy as np
import polars as pl

from topictide.words.chinese import Chinese
from topictide.words.function_words import FUNCTION_WORDS
from topictide.words.japanese import Japanese
from topictide.words.language import FEW_WORDS, UNKNOWN, has_japanese_script, is_confirmed, is_japanese, vote
from topictide.words.lemmas import LEMMATISED, is_english
from topictide.words.lexicon import Lexicon
from topictide.words.spaced import Spaced
from topictide.words.terms import Terms

Reader = Spaced | Japanese | Chinese
_OTHERS_IN_ARABIC_SCRIPT = ("fa", "ur", "ps", "sd", "ug", "ku", "ckb")


class Rules:
    def __init__(self, lexicon: Lexicon) -> None:
        self._terms = Terms(lexicon)
        self._spaced = cache(partial(Spaced, lexicon=lexicon))
        self._english = self._spaced("en", ("en",))
        self._japanese = Japanese(self._english, lexicon)
        self._chinese = Chinese(self._english)

    def words(self, texts: pl.Series, langs: pl.Series, dictionaries: pl.Series) -> pl.Series:
        """Return each text's words, with END after each. Its dictionary is a language whose lemmas may be used."""
        rows = defaultdict(list)
        for row, reader in enumerate(
            map(self._reader, texts.to_list(), langs.to_list(), dictionaries.to_list())
        ):
            rows[reader].append(row)
        marked = self._terms.mark(texts)
        words = pl.concat(
            [texts.clear(), *(reader.words(marked.gather(own)) for reader, own in rows.items())]
        )
        return words.gather(np.argsort(np.fromiter(chain(*rows.values()), np.int64)))

    def readings(self, text: str) -> list[str]:
        """The words of a lower-case query under each set of rules that may have stored them."""
        readers: list[Reader] = [self._english, self._spaced("en", ())]
        if has_japanese_script(text):
            readers.insert(0, self._japanese)
        # The Spanish dictionary takes a third of a second to load.
        elif not all(map(is_english, text.split())):
            readers.append(self._spaced("es", ("es", "en")))
        marked = self._terms.mark(pl.Series([text]))
        return [reader.words(marked).item() for reader in readers]

    def _reader(self, text: str, lang: str, dictionary: str) -> Reader:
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
