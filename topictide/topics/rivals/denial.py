"""Words of denial and doubt in English, Spanish and Japanese, as the tokeniser stores them."""

import polars as pl

from topictide.words.function_words import NEGATING_WORDS

_ENGLISH = """false falsely falsehood untrue hoax fake faked debunk debunked deny denial misinformation
disinformation fakenews myth bogus incorrect inaccurate unfounded baseless groundless fabricate fabricated
fabrication misleading retract retraction refute disprove photoshopped doctored factcheck snopes correction
lie liar doubt doubtful dubious sceptical skeptical"""
_SPANISH = """falso falsa falsedad bulo mentira desmentir desmentido desmiente engaño negar montaje infundado
desinformación rectificar rectificación erróneo incorrecto trucado patraña dudoso dudar"""
_JAPANESE = "嘘 うそ ウソ ガセ ガセネタ フェイク 誤り 間違い 疑わしい 偽 誤解 でたらめ デタラメ"
# Japanese nouns are stored joined to their neighbours, as in デマ情報, so these count inside a word too.
_JAPANESE_PARTS = (
    "デマ($|[^ンー])|誤報|誤情報|偽情報|無根|訂正|否定|虚偽|捏造|流言|風説|チェーンメール|チェンメ"
)

DENIALS = frozenset(f"{_ENGLISH} {_SPANISH} {_JAPANESE}".split())
_NEGATIONS = frozenset().union(*(NEGATING_WORDS[lang] for lang in ("en", "es", "ja")))
# These end like a negative verb and are not one.
_NOT_NEGATIVE = ("危ない", "少ない", "あぶない", "もったいない", "切ない", "汚ない")


def denies(word: pl.Expr) -> pl.Expr:
    """Whether a word calls something false or doubtful."""
    return word.is_in(DENIALS) | word.str.contains(_JAPANESE_PARTS)


def contradicts(word: pl.Expr) -> pl.Expr:
    """Whether a word denies or merely negates, as in "there is no show"."""
    return denies(word) | word.is_in(_NEGATIONS) | (word.str.ends_with("ない") & ~word.is_in(_NOT_NEGATIVE))
