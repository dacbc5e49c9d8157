"""From texts to words. Dictionaries and taggers load only when a text needs them."""

from topictide.words.language_tags import language_code
from topictide.words.lexicon import Lexicon
from topictide.words.negation import NEGATIONS, affirmative, is_negative_form, negates
from topictide.words.query import query_forms
from topictide.words.spelling import plain
from topictide.words.tokeniser import tokenise

__all__ = [
    "NEGATIONS",
    "Lexicon",
    "affirmative",
    "is_negative_form",
    "language_code",
    "negates",
    "plain",
    "query_forms",
    "tokenise",
]
