"""Words of every language but Japanese. A text is cut at its spaces, and each piece is worked out once.

Words travel as one string with END after each, which is much quicker to join and hand to polars than lists.
"""

import re
import unicodedata

import numpy as np
import polars as pl

from graphstore.frames import as_lists, coded, flattened
from topictide.words.clitics import bare_arabic, bare_korean
from topictide.words.emoji import EMOJI
from topictide.words.function_words import EVERYWHERE, FUNCTION_WORDS, NEGATING_WORDS
from topictide.words.lemmas import lemma, unstretch
from topictide.words.lexicon import Lexicon
from topictide.words.memo import Memo
from topictide.words.spelling import END, FORM, HAN, LEMMA, LONGEST_KEY, UNSPACED, lower
from topictide.words.terms import TERM, unmark
from topictide.words.unspaced import segment

# Python's \w leaves out combining marks, which carry the vowels of Indic scripts.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c) in ("Mn", "Mc"))
_LETTERS = rf"[^\W{UNSPACED}]++(?:[{_MARKS}\u200c]+[^\W{UNSPACED}]*+)*+"
MENTION = r"(?<![A-Za-z0-9])@[A-Za-z0-9_]+(?:(?:\.[a-z0-9-]+|@[a-z0-9.-]+)\.[a-z]+)?"
SCORE = r"(?<![0-9:/.-])[0-9]{1,2}[-–][0-9]{1,2}(?![0-9:/-]|\.[0-9])"
_TOKEN = re.compile(
    rf"(?P<mention>{MENTION})|(?P<score>{SCORE})|(?P<number>[0-9]++(?:[.,:][0-9]+)+[A-Za-z]*)"
    r"|(?P<initials>[A-Za-z](?:\.[A-Za-z])+\b|[A-Za-z]{1,2}&[A-Za-z]\b)"
    rf"|(?P<unspaced>[{UNSPACED}]+)|(?P<word>{_LETTERS}(?:'{_LETTERS}|(?<=[^\W\d])-[0-9]++\b(?![-.,:][0-9]))*)"
    rf"|(?P<emoji>(?:{EMOJI.pattern})+)"
)
_SENTENCE_START = "\x03"
_FIGURE = f"^[{_SENTENCE_START}$#(+-]*[0-9.,:%)]*$"
_HAN = re.compile(f"[{HAN}]")
_PUNCTUATION = "#$\"'()[]*|,;:.!?¿¡“”«»"
_LOWER_CASE_WORD = " [a-z]{4}"
_CAPITALISED_RUN = "(?: [A-Z][a-z]+){4} "
_SHORTEST_HEADLINE, _LONGEST_HEADLINE = 4, 79
_OTHER_SPACES = dict.fromkeys("\u1680\u2028\u2029", " ")
"""Cleaning has made all other kinds plain."""
_NOT = re.compile(r"\w+n't|cannot|(?:do|does|did|is|are|was|were|has|have|had|ca|wo|[cw]ould|should|ai)nt")
_ELISION = re.compile(r"^(?:[cdjlmnst]|qu|un|(?:d[ae]|ne|su|a)ll|quest|jusqu|lorsqu)'")
_ELIDING = {"fr", "it", "ca"}
_LONGEST_WORD = 50
_CACHED_PIECES = 300_000
_SCRIPT_BOUND = ("zh", "th", "ko", "ru", "ar", "hi")
"""These lists apply to every text, since no word of another script can be on them."""
_ACRONYMS = {"US", "WHO", "UN"}
"""In capitals these are names, not function words."""


class Spaced:
    """The rules of one language, with the dictionaries in which to seek lemmas."""

    def __init__(
        self, lang: str, dictionaries: tuple[str, ...], lexicon: Lexicon, arabic: bool = True
    ) -> None:
        """`arabic` is false for the other languages of that script."""
        self._lang = lang
        self._reads_arabic = arabic
        self._dictionaries = dictionaries
        self._synonyms = dict(lexicon.synonyms)
        self._unwanted = frozenset(lexicon.stop_words)
        lists = (lang, *_SCRIPT_BOUND)
        self._function_words = EVERYWHERE.union(*(FUNCTION_WORDS[listed] for listed in lists))
        self._as_written = self._unwanted.union(
            lexicon.kept_words, *lexicon.synonyms, *(NEGATING_WORDS[listed] for listed in lists)
        )
        self._in_sentence = Memo(self._piece_of_sentence, _CACHED_PIECES)
        self._in_headline = Memo(self._piece_of_headline, _CACHED_PIECES // 2)
        self._segments = Memo(self._word, _CACHED_PIECES // 2)

    def words(self, texts: pl.Series) -> pl.Series:
        marked = _SENTENCE_START + texts.str.strip_chars_start().str.replace_all(
            "[.!?:] |\n", " " + _SENTENCE_START
        )
        rows, pieces = flattened(marked.str.replace_many(_OTHER_SPACES).str.split(" "))
        piece, distinct = coded(pieces)
        lengths = np.bincount(rows, (distinct != "").to_numpy()[piece], len(texts))
        titled = ~texts.str.contains(_LOWER_CASE_WORD) | texts.str.contains(_CAPITALISED_RUN)
        headline = titled.to_numpy() & (lengths >= _SHORTEST_HEADLINE) & (lengths <= _LONGEST_HEADLINE)
        # Each distinct piece is read once as part of a sentence, and once as part of a headline, if it is so used.
        use = piece + len(distinct) * headline[rows]
        # Prices and the like give no word. They are so varied that reading them would take a third of the time.
        wordy = ~distinct.str.contains(_FIGURE).to_numpy()[piece]
        rows, use = rows[wordy], use[wordy]
        used = np.bincount(use, minlength=2 * len(distinct)) > 0
        words: list[str] = []
        for memo, own in zip((self._in_sentence, self._in_headline), np.split(used, 2), strict=True):
            words += map(memo.__getitem__, distinct.filter(own).to_list())
        found = pl.Series(words, dtype=pl.String).gather((np.cumsum(used) - 1)[use])
        return as_lists(rows, found, len(texts)).list.join("")

    def piece(self, piece: str) -> str:
        """The words of one space-free piece from the middle of a sentence."""
        return self._in_sentence[piece]

    def listed(self, word: str) -> str:
        """Apply the user's synonyms and stop words to a finished word."""
        replaced = self._synonyms.get(word, word)
        unwanted = word in self._unwanted or replaced in self._unwanted or len(replaced) > LONGEST_KEY
        return "" if unwanted else replaced + END

    def _piece_of_headline(self, piece: str) -> str:
        """Capitals mark no name here, nor at the start of a sentence."""
        piece = piece.lstrip(_SENTENCE_START)
        return self._in_sentence[piece if piece in _ACRONYMS else piece.lower()]

    def _piece_of_sentence(self, piece: str) -> str:
        if piece.isascii() and piece.isalpha():
            return self._word(piece)
        if piece.startswith(_SENTENCE_START):
            return self._piece_of_headline(piece)
        if piece.startswith(TERM):
            return self.listed(unmark(piece))
        if (bare := piece.strip(_PUNCTUATION)) != piece:
            return self._in_sentence[bare]
        return "".join(map(self._token, _TOKEN.finditer(piece)))

    def _token(self, token: re.Match[str]) -> str:
        match token.lastgroup:
            case "word":
                return self._word(token[0].strip("_"))
            case "mention" | "score":
                return self.listed(token[0].lower().replace("–", "-"))
            case "initials":
                return self._word(token[0].replace(".", "").upper())
            case "unspaced":
                return "".join(map(self._segments.__getitem__, segment(lower(token[0]))))
            case "emoji":
                return "".join(map(self.listed, dict.fromkeys(EMOJI.findall(token[0]))))
        return ""

    def _word(self, written: str) -> str:
        word = lower(written)
        if self._lang == "en" and word.endswith("t") and _NOT.fullmatch(word):
            return self.listed("not")
        if "'" in word:
            word = self._without_clitics(word)
        if len(word) > _LONGEST_WORD:
            return ""
        if word not in self._as_written:
            word = unstretch(word, self._dictionaries)
        if word in self._as_written or (written in _ACRONYMS and self._lang == "en"):
            return self.listed(word)
        if word in self._function_words or word.isdigit() or (len(word) < 2 and not _HAN.match(word)):
            return ""
        if "가" <= word[-1:] <= "힣":
            return self._bare(bare_korean(word))
        if "ء" <= word[:1] <= "ي" and self._reads_arabic:
            return self._arabic(written, word)
        if not (word.isalpha() or self._lang == "hi"):
            return self.listed(word)
        # A capital inside a sentence marks a name.
        found = lemma(word, self._dictionaries, name=written[0].isupper() and not written.isupper())
        if found == word or found in self._function_words:
            return self.listed(word)
        return self.listed(found) if found in self._as_written else f"{FORM}{word}{LEMMA}{found}{END}"

    def _bare(self, word: str) -> str:
        return "" if word in self._function_words and word not in self._as_written else self.listed(word)

    def _arabic(self, written: str, word: str) -> str:
        if "_" in word:
            # Arabic hashtags are phrases with underscores, and often the only words that name the subject.
            return "".join(map(self._word, written.split("_"))) + self.listed(word)
        # Once respelled, على "on" looks like the name علي.
        return "" if written in self._function_words else self._bare(bare_arabic(word))

    def _without_clitics(self, word: str) -> str:
        if self._lang in _ELIDING:
            return _ELISION.sub("", word)
        head, tail, *_ = word.split("'")
        # O'Brien is one name, but "Vardy's" and "Ankara'da" are a name and an ending.
        return f"{head}'{tail}" if len(head) == 1 and len(tail) > 3 else head
