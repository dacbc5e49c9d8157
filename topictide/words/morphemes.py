"""Cuts Japanese into morphemes with MeCab and UniDic, and sorts them by the part they play in a word."""

import re
from enum import Enum, auto
from functools import cache
from typing import Any, NamedTuple

from topictide.words.memo import Memo


class Role(Enum):
    NOUN = auto()
    FIRST_NOUN = auto()
    """Adjectival nouns such as 有害, which may open a compound but not continue one."""
    LONE_NOUN = auto()
    """Nouns such as 今日 that also serve as adverbs, and so stand beside a compound, not in it."""
    NUMERAL = auto()
    PREFIX = auto()
    SUFFIX = auto()
    PREDICATE = auto()
    HELPER = auto()
    """What may stand between a predicate and its negation, as in 降っ-て-い-ませ-ん."""
    NEGATION = auto()
    OTHER = auto()


class Morpheme(NamedTuple):
    role: Role
    surface: str
    base: str = ""
    negative: str = ""
    """A predicate's plain negative, which stands for all its negative forms."""


_NODE = r"%m\\t%H\\n"
_LONGEST_PASSAGE = 4000
_PASSAGE = re.compile(rf".{{1,{_LONGEST_PASSAGE}}}(?:[。\s]|\Z)|.{{{_LONGEST_PASSAGE}}}", re.DOTALL)
_NEGATIVE_AUXILIARIES = ("助動詞-ナイ", "助動詞-ヌ", "文語助動詞-ズ", "助動詞-ヘン")
_A_ROW = dict(zip("うくぐすつぬぶむる", "わかがさたなばまら", strict=True))
# A name is the same name with an honorific, and an event the same event during or after it.
_LOOSE_SUFFIXES = re.compile("中|後|前|時|ごと|さん|ちゃん|くん|君|様|さま|氏|たち|達|ら|等|たん|ども")


@cache
def _tagger() -> Any:
    import fugashi
    import unidic_lite

    folder = unidic_lite.DICDIR.replace("\\", "/")
    return fugashi.GenericTagger(f'-d "{folder}" -r "{folder}/mecabrc" -O "" -F {_NODE} -U {_NODE} -E ""')


def morphemes(text: str) -> list[Morpheme]:
    # MeCab crashes on very long input.
    if len(text) > _LONGEST_PASSAGE + 1:
        return [morpheme for passage in _PASSAGE.findall(text) for morpheme in morphemes(passage)]
    return list(map(_KNOWN.__getitem__, _tagger().parse(text).split("\n")))


def _read(line: str) -> Morpheme:
    surface, _, rest = line.partition("\t")
    features = rest.split(",", 11)
    if len(features) < 6:
        return Morpheme(Role.OTHER, surface)
    part, kind, detail, _, conjugation = features[:5]
    lemma, base = (features[7], features[10]) if len(features) > 10 else (surface, surface)
    if conjugation in _NEGATIVE_AUXILIARIES or (part, lemma) == ("形容詞", "無い"):
        # The dictionary takes the slang なう, "now", for an old form of ない.
        return Morpheme(Role.OTHER if surface == "なう" else Role.NEGATION, surface, lemma)
    if part in ("動詞", "形容詞"):
        return Morpheme(Role.PREDICATE, surface, base, _negative(base, conjugation))
    if part == "助動詞" or (part == "助詞" and lemma in ("て", "は", "も")):
        return Morpheme(Role.HELPER, surface, lemma)
    return Morpheme(_nominal_role(surface, part, kind, detail), surface, lemma)


def _nominal_role(surface: str, part: str, kind: str, detail: str) -> Role:
    if not surface.isalnum() or kind == "助動詞語幹":
        return Role.OTHER
    if kind == "数詞":
        return Role.NUMERAL
    if part == "形状詞":
        return Role.FIRST_NOUN
    if part == "名詞":
        return Role.LONE_NOUN if detail == "副詞可能" else Role.NOUN
    if part == "接頭辞":
        return Role.PREFIX
    if part == "接尾辞" and kind in ("名詞的", "形状詞的") and not _LOOSE_SUFFIXES.fullmatch(surface):
        return Role.SUFFIX
    return Role.OTHER


def _negative(base: str, conjugation: str) -> str:
    if "形容詞" in conjugation:
        return "よくない" if base == "いい" else base[:-1] + "くない"
    if "サ行変格" in conjugation:
        return base[:-2] + ("じない" if base.endswith("ずる") else "しない")
    if "五段" in conjugation or "四段" in conjugation:
        return base[:-1] + _A_ROW.get(base[-1], base[-1]) + "ない"
    return base[:-1] + "ない"


_KNOWN = Memo(_read, 150_000)
