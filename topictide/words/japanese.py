"""Japanese words: compounds joined, verbs and adjectives in their plain form, negation kept."""

import re
from collections.abc import Iterator
from itertools import chain

from topictide.words.function_words import FUNCTION_WORDS
from topictide.words.lexicon import Lexicon
from topictide.words.memo import Memo
from topictide.words.morphemes import Morpheme, Role, morphemes
from topictide.words.spaced import MENTION, SCORE, Spaced
from topictide.words.spelling import HAN, HANGUL, KATAKANA, lower
from topictide.words.terms import TERM

# The tagger would break these up, so it sees a stand-in noun in their place.
_FOREIGN = re.compile(
    rf"(?=[{TERM}#@0-9A-Za-zÀ-ɏ{HANGUL}])"
    rf"({TERM}\S+|#\w+|{MENTION}|{SCORE}|[0-9]*[A-Za-zÀ-ɏ](?:[0-9A-Za-zÀ-ɏ_']|-(?=[0-9]))+|[{HANGUL}]+)"
)
_STAND_IN = "QQ"
_LAUGHTER = re.compile("[wW]+")
_READABLE = re.compile(
    rf"[{HAN}]|.*[{HAN}].*|(?!(.)[ーッっ]*\1*$)(?:.*[{KATAKANA}].*(?<=..)|[ぁ-ゖー]{{2,}})"
)
_STRETCH = re.compile("ー{2,}")
_NOT = "ない"
_LONGEST_COMPOUND = 6
"""In characters, once a compound has two nouns. Longer runs are phrases, which few tweets share."""
_LONGEST_WORD = 30


class Japanese:
    def __init__(self, foreign: Spaced, lexicon: Lexicon) -> None:
        self._foreign = foreign
        self._kept = frozenset(lexicon.kept_words)
        self._finished = Memo(self._finish, 100_000)

    def words(self, text: str) -> list[str]:
        parts = _FOREIGN.split(text)
        foreign = iter(parts[1::2])
        # MeCab skips spaces, which would join the nouns on either side.
        tagged = morphemes(f" {_STAND_IN} ".join("、".join(part.split()) for part in parts[::2]))
        return list(
            chain.from_iterable(
                self._foreign_words(next(foreign)) if word == _STAND_IN else self._finished[word]
                for word in join(tagged)
            )
        )

    def _foreign_words(self, piece: str) -> tuple[str, ...]:
        if piece[0] == "#" and not piece.isascii():
            return self._foreign.listed(lower(piece[1:]))
        return () if _LAUGHTER.fullmatch(piece) else self._foreign.piece(piece)

    def _finish(self, word: str) -> tuple[str, ...]:
        word = _STRETCH.sub("ー", lower(word))
        readable = len(word) <= _LONGEST_WORD and _READABLE.fullmatch(word)
        if word in self._kept or (readable and word not in FUNCTION_WORDS["ja"]):
            return self._foreign.listed(word)
        return ()


def join(tagged: list[Morpheme]) -> Iterator[str]:
    """Build words from morphemes, function words and all."""
    noun, lone_noun, numeral, prefix, suffix, predicate, helper, negation, _ = Role
    stop = FUNCTION_WORDS["ja"]
    compound, nouns = "", 0
    counting = False
    pending: tuple[str, str] | None = None
    for role, surface, base, negative in tagged:
        if (
            role is noun
            and surface != _STAND_IN
            and (surface not in stop or (compound and len(surface) == 1))
        ):
            if counting and len(surface) == 1:
                continue
            if nouns >= 2 and len(compound) + len(surface) > _LONGEST_COMPOUND:
                yield compound
                compound, nouns = "", 0
            if pending:
                yield pending[0]
            compound, nouns, pending, counting = compound + surface, nouns + 1, None, False
            continue
        if nouns:
            if role is suffix:
                compound, nouns = compound + surface, nouns + 1
                continue
            yield compound
        compound, nouns, counting = "", 0, role is numeral
        if role is negation:
            yield pending[1] if pending else _NOT
            pending = None
        elif role is helper or (pending and role is predicate and base in stop):
            continue
        else:
            if pending:
                yield pending[0]
                pending = None
            if role is predicate:
                if base not in stop:
                    pending = base, negative
            elif role is prefix:
                compound = surface
            elif role is lone_noun or role is noun:
                yield surface
    if nouns:
        yield compound
    if pending:
        yield pending[0]
