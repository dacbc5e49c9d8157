"""Words of every language but Japanese. A text is cut at its spaces, and each piece is worked out once."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain

from topictide.words.function_words import EVERYWHERE, FUNCTION_WORDS, NEGATING_WORDS
from topictide.words.lemmas import lemma, unstretch
from topictide.words.lexicon import Lexicon
from topictide.words.memo import Memo
from topictide.words.spelling import HANGUL, UNSPACED, lower
from topictide.words.terms import TERM, unmark
from topictide.words.unspaced import segment, without_particle

# Python's \w leaves out combining marks, which carry the vowels of Indic scripts.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c) in ("Mn", "Mc"))
_LETTERS = rf"[^\W{UNSPACED}]+(?:[{_MARKS}\u200c]+[^\W{UNSPACED}]*)*"
MENTION = r"(?<![A-Za-z0-9])@[A-Za-z0-9_]+(?:\.[A-Za-z0-9-]+\.[a-z]+|@[A-Za-z0-9.-]+\.[a-z]+)?"
SCORE = r"(?<![0-9:/.-])[0-9]{1,2}[-–][0-9]{1,2}(?![0-9:/-]|\.[0-9])"
_TOKEN = re.compile(
    rf"(?P<mention>{MENTION})|(?P<score>{SCORE})|(?P<number>[0-9]+(?:[.,:][0-9]+)+[A-Za-z]*)"
    r"|(?P<initials>[A-Za-z](?:\.[A-Za-z])+\b|[A-Z]{1,2}&[A-Z]\b)"
    rf"|(?P<unspaced>[{UNSPACED}]+)|(?P<word>{_LETTERS}(?:'{_LETTERS}|(?<=[^\W\d])-[0-9]+\b(?![-.,:][0-9]))*)"
)
_SENTENCE_END = re.compile(r"[.!?:\n]\s+|\n")
_SENTENCE_START = "\x03"
_LOWER_CASE_WORD = re.compile(" [a-z]{4}")
_CAPITALISED_RUN = re.compile(" [A-Z][a-z]+ [A-Z][a-z]+ [A-Z][a-z]+ [A-Z][a-z]+ ")
_SHORTEST_HEADLINE = 4
_NEGATIVE_CONTRACTION = re.compile(
    r"\w+n't|cannot|(?:do|does|did|is|are|was|were|has|have|had|ca|wo|could|would|should|ai)nt"
)
_ELISION = re.compile(r"^(?:[cdjlmnst]|qu|un|(?:d[ae]|ne|su|a)ll|quest|jusqu|lorsqu)'")
_ELIDING = {"fr", "it", "ca"}
_HANGUL = re.compile(f"[{HANGUL}]")
_LONGEST_WORD = 50
_CACHED_PIECES = {"en": 150_000, "es": 80_000}
_CACHED_PIECES_ELSEWHERE = 15_000
_SCRIPT_BOUND = ("zh", "th", "ko", "ru", "ar", "hi")
# In capitals these are names, not function words.
_ACRONYMS = {"US", "WHO", "UN"}


class Spaced:
    """The rules of one language, with the dictionaries in which to seek lemmas."""

    def __init__(self, lang: str, dictionaries: tuple[str, ...], lexicon: Lexicon) -> None:
        self._lang = lang
        self._dictionaries = dictionaries
        built_in = EVERYWHERE.union(*(FUNCTION_WORDS.get(listed, ()) for listed in (lang, *_SCRIPT_BOUND)))
        self._synonyms = dict(lexicon.synonyms)
        self._unwanted = frozenset(lexicon.stop_words)
        self._function_words = built_in
        self._as_written = frozenset().union(
            NEGATING_WORDS.get(lang, ()),
            *(NEGATING_WORDS[listed] for listed in _SCRIPT_BOUND),
            lexicon.kept_words,
            lexicon.stop_words,
            *lexicon.synonyms,
        )
        limit = _CACHED_PIECES.get(lang, _CACHED_PIECES_ELSEWHERE)
        self._in_sentence = Memo(lambda piece: self._piece(piece, names=True), limit)
        self._in_headline = Memo(lambda piece: self._piece(piece, names=False), limit // 3)
        self._lemmas = Memo(self._lemma, limit // 2)

    def words(self, text: str) -> list[str]:
        pieces = _SENTENCE_END.sub(" " + _SENTENCE_START, _SENTENCE_START + text.lstrip()).split()
        headline = len(pieces) >= _SHORTEST_HEADLINE and (
            not _LOWER_CASE_WORD.search(text) or _CAPITALISED_RUN.search(text)
        )
        known = self._in_headline if headline else self._in_sentence
        return list(chain.from_iterable(map(known.__getitem__, pieces)))

    def piece(self, piece: str) -> tuple[str, ...]:
        """The words of one space-free piece from the middle of a sentence."""
        return self._in_sentence[piece]

    def listed(self, word: str) -> tuple[str, ...]:
        """Apply the user's synonyms and stop words to a finished word."""
        replaced = self._synonyms.get(word, word)
        return () if word in self._unwanted or replaced in self._unwanted else (replaced,)

    def _piece(self, piece: str, names: bool) -> tuple[str, ...]:
        if piece[0] == _SENTENCE_START:
            piece, names = piece[1:], False
        if piece.isascii() and piece.isalpha():
            return self._word(piece, names)
        if piece.startswith(TERM):
            return self.listed(unmark(piece))
        return tuple(self._tokens(piece, names))

    def _tokens(self, piece: str, names: bool) -> Iterator[str]:
        for token in _TOKEN.finditer(piece):
            match token.lastgroup:
                case "word":
                    yield from self._word(token[0].strip("_"), names)
                case "mention":
                    yield from self.listed(token[0].lower())
                case "score":
                    yield from self.listed(token[0].replace("–", "-"))
                case "initials":
                    yield from self._word(token[0].replace(".", ""), names)
                case "unspaced":
                    for word in segment(lower(token[0])):
                        yield from self._word(word, names)

    def _word(self, written: str, names: bool) -> tuple[str, ...]:
        word = lower(written)
        if self._lang == "en" and _NEGATIVE_CONTRACTION.fullmatch(word):
            return self.listed("not")
        if "'" in word:
            word = self._without_clitics(word)
        if word in self._as_written or (names and written in _ACRONYMS):
            return self.listed(word)
        if word in self._function_words or not 1 < len(word) <= _LONGEST_WORD or word.isdigit():
            return ()
        if names and written[0].isupper() and not written.isupper():
            return self._lemmas[word.capitalize() if word.isascii() else word[0].upper() + word[1:]]
        return self._lemmas[word]

    def _without_clitics(self, word: str) -> str:
        if self._lang in _ELIDING:
            return _ELISION.sub("", word)
        head, _, tail = word.partition("'")
        # O'Brien is one name, but "Vardy's" and "Ankara'da" are a name and an ending.
        return f"{head}'{tail.partition(chr(39))[0]}" if len(head) == 1 and len(tail) > 3 else head

    def _lemma(self, written: str) -> tuple[str, ...]:
        """A capital marks a name, which keeps its ending."""
        word = unstretch(lower(written), self._dictionaries)
        if word not in self._as_written:
            if word in self._function_words or len(word) < 2:
                return ()
            if _HANGUL.match(word):
                word = without_particle(word)
            elif not written[0].isupper() and word.isalpha():
                found = lemma(word, self._dictionaries)
                word = word if found in self._function_words else found
        return self.listed(word)
