"""The one spelling in which words are stored and compared."""

import unicodedata

HIRAGANA = "ぁ-ゖ"
KATAKANA = "ァ-ヺ"
HAN = "々〆㐀-䶿一-鿿\uf900-\ufaff\U00020000-\U0003134f"
HANGUL = "가-힣"
SOUTHEAST_ASIAN = "\u0e01-\u0eff\u1000-\u1049\u1050-\u109f\u1780-\u17d3"
"""Thai, Lao, Burmese and Khmer."""
UNSPACED = f"{HIRAGANA}{KATAKANA}ー{HAN}{SOUTHEAST_ASIAN}"
"""The scripts that put no space between words."""

END = "\x1f"
"""Ends each word in a string of words."""

LONGEST_KEY = 200
"""In characters. A longer word, hashtag, mention or term is left out, since Neo4j indexes at most 8 kB."""

APOSTROPHES = "’‘`´ʼ"
_STRAIGHTEN = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))


def lower(text: str) -> str:
    """Lower the case, without the stray combining dot that Turkish İ leaves, and with Thai ำ whole again."""
    return text.lower().replace("i\u0307", "i").replace("\u0e4d\u0e32", "\u0e33")


def plain(query: str) -> str:
    """Spell what a user types as words are stored: NFKC, lower case, single spaces, no leading # or $."""
    text = unicodedata.normalize("NFKC", query.encode(errors="replace").decode().translate(_STRAIGHTEN))
    return " ".join(filter(None, (part.lstrip("#$") for part in lower(text).split())))
