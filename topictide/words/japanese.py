"""Japanese words: compounds joined, verbs and adjectives in their plain form, negation kept."""

import re
from collections.abc import Iterator

import polars as pl

from topictide.words.emoji import EMOJI
from topictide.words.function_words import FUNCTION_WORDS
from topictide.words.lexicon import Lexicon
from topictide.words.memo import Memo
from topictide.words.morphemes import Morpheme, Role, morphemes
from topictide.words.spaced import MENTION, SCORE, Spaced
from topictide.words.spelling import HAN, HANGUL, HIRAGANA, KATAKANA, lower
from topictide.words.terms import TERM

_LATIN = "A-Za-zÀ-ÖØ-öø-ɏ"
# What the tagger would break up goes by the rules for English.
_FOREIGN = re.compile(
    rf"{TERM}\S+ |#\w+|{MENTION}|{SCORE}|[0-9]{{0,9}}[{_LATIN}](?:[0-9{_LATIN}_']|-(?=[0-9]))+|[{HANGUL}]+"
)
_CLOSING = '」』】)"”'
_LETTERS = f"{HIRAGANA}{KATAKANA}ーゝゞ{HAN}"
# Single Latin letters and numbers stay with the tagger, for the sake of Tシャツ and 3人.
_CLAUSE = rf"(?:[{_LETTERS}]+|(?!{SCORE})[0-9A-Za-z][0-9]{{0,9}}(?=[{_LETTERS}]))+"
_PIECE = re.compile(rf"[{_CLOSING}]?{_CLAUSE}|(?:{_FOREIGN.pattern})(?:{_CLAUSE})?|(?:{EMOJI.pattern})+")
_LAUGHTER = re.compile("[wW]+")
# One kana, however drawn out, is a sound or a particle that the tagger has mistaken.
_NOISE = re.compile(rf"(?![{KATAKANA}]ー$)([{HIRAGANA}{KATAKANA}ーゝゞ々0-9a-z])(?:\1|[ーッっぁぃぅぇぉ])*")
_WAVE = f"([{KATAKANA}])[~〜]+"
_STRETCH = re.compile("ー{2,}")
# "Perhaps" is negative in form only.
_PERHAPS = re.compile("かも[し知]れ(?:ない|なかった|ません|ん|ぬ)")
_POLITE = ("お", "ご")
_NOT = "ない"
_LONGEST_COMPOUND = 6
"""In characters, once a compound has two nouns. Longer runs are phrases, which few tweets share."""
_LONGEST_WORD = 30
_ROLES = tuple(Role)


class Japanese:
    def __init__(self, foreign: Spaced, lexicon: Lexicon) -> None:
        self._foreign = foreign
        self._kept = frozenset(lexicon.kept_words)
        self._pieces = Memo(self._piece, 60_000)
        self._finished = Memo(self._finish, 150_000)

    def words(self, texts: pl.Series) -> pl.Series:
        """Tag clause by clause: clauses recur, and the symbols between them are slow to tag."""
        read = self._pieces.__getitem__
        texts = texts.str.replace_all(_WAVE, "${1}ー")
        return pl.Series(
            ["".join(map(read, _PIECE.findall(text))) for text in texts.to_list()], dtype=pl.String
        )

    def _piece(self, piece: str) -> str:
        if EMOJI.match(piece):
            return self._foreign.piece(piece)
        if foreign := _FOREIGN.match(piece):
            # The bracket tells the tagger that a particle may come next.
            clause = piece[foreign.end() :]
            return self._foreign_words(foreign[0].rstrip()) + (clause and self._pieces["」" + clause])
        return "".join(map(self._finished.__getitem__, join(morphemes(_PERHAPS.sub("かも", piece)))))

    def _foreign_words(self, piece: str) -> str:
        if piece[0] == "#" and not piece.isascii():
            return self._foreign.listed(lower(piece[1:]))
        return "" if _LAUGHTER.fullmatch(piece) else self._foreign.piece(piece)

    def _finish(self, word: str) -> str:
        word = word.lower()
        if "ーー" in word:
            word = _STRETCH.sub("ー", word)
        readable = len(word) <= _LONGEST_WORD and not _NOISE.fullmatch(word)
        if word in self._kept or (readable and word not in FUNCTION_WORDS["ja"]):
            return self._foreign.listed(word)
        return ""


def _completes(compound: str, surface: str, role: Role) -> bool:
    """Whether a morpheme is the end of a word such as 誕生-日, お母-さん or お知ら-せ."""
    if role is Role.LONE_NOUN:
        return len(surface) == 1 and surface not in FUNCTION_WORDS["ja"]
    return compound[0] in _POLITE and surface in ("さん", "ちゃん", "様", "せ")


def join(tagged: list[Morpheme]) -> Iterator[str]:
    """Build a clause's words from its morphemes."""
    noun, first_noun, lone_noun, numeral, prefix, suffix, predicate, helper, negation, _ = _ROLES
    stop = FUNCTION_WORDS["ja"]
    compound, nouns = "", 0
    counting = False
    # A predicate waits here, in its plain and negative forms, until its ending shows which it is.
    pending: tuple[str, str] | None = None
    for role, surface, base, negative in tagged:
        if (role is noun or role is first_noun) and (surface not in stop or (compound and not nouns)):
            if counting and len(surface) == 1:
                continue
            if (nouns and role is first_noun) or (nouns >= 2 and len(compound + surface) > _LONGEST_COMPOUND):
                yield compound
                compound, nouns = "", 0
            if pending:
                yield pending[0]
            compound, nouns, pending, counting = compound + surface, nouns + 1, None, False
            continue
        if nouns:
            if role is suffix or _completes(compound, surface, role):
                compound, nouns = compound + surface, nouns + 1
                continue
            yield compound
        elif role is predicate and compound in _POLITE:
            compound, nouns = compound + surface, 1
            continue
        compound, nouns, counting = "", 0, role is numeral
        if role is negation:
            yield pending[1] if pending else _NOT
            pending = None
        elif role is not helper and not (role is predicate and base in stop):
            if pending:
                yield pending[0]
            pending = (base, negative) if role is predicate else None
            if role is prefix:
                compound = surface
            elif role is lone_noun or role is noun or role is first_noun:
                yield surface
    if nouns:
        yield compound
    if pending:
        yield pending[0]
