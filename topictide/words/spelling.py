"""The one spelling in which words are stored and compared."""

import re
import unicodedata

HIRAGANA = "ぁ-ゖ"
KATAKANA = "ァ-ヺ"
HAN = "々〆㐀-䶿一-鿿\uf900-\ufaff\U00020000-\U0003134f"
HANGUL = "가-힣"
ARABIC = "ء-ي"
SOUTHEAST_ASIAN = "\u0e01-\u0eff\u1000-\u1049\u1050-\u109f\u1780-\u17d3"
"""Thai, Lao, Burmese and Khmer."""
UNSPACED = f"{HIRAGANA}{KATAKANA}ー{HAN}{SOUTHEAST_ASIAN}"
"""The scripts that put no space between words."""

END = "\x1f"
"""Ends each word in a string of words."""
FORM, LEMMA = "\x1e", "\x1d"
"""In a string of words, these open the two spellings of a word that may yet prove to be a name."""

LONGEST_KEY = 200
"""In characters. A longer word, hashtag, mention or term is left out, since Neo4j indexes at most 8 kB."""

APOSTROPHES = "’‘`´ʼ"
STRAIGHTEN = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))
VARIANTS = {"i\u0307": "i", "\u0e4d\u0e32": "\u0e33", "ة": "ه", "ى": "ي"} | dict.fromkeys("أإآٱ", "ا")
"""The dot that lowering Turkish İ leaves, the Thai ำ that NFKC splits, and letters that Arabic writers mix."""
ANY_VARIANT = str.maketrans({"ا": "[اأإآٱ]", "ه": "[هة]", "ي": "[يى]"})
"""Makes a pattern in the stored spelling match text as it is written."""
_VARIANT = re.compile("|".join(VARIANTS))


def lower(text: str) -> str:
    """Lower the case, and spell VARIANTS one way."""
    text = text.lower()
    return text if text.isascii() else _VARIANT.sub(lambda found: VARIANTS[found[0]], text)


def plain(query: str) -> str:
    """Spell what a user types as words are stored: NFKC, lower case, single spaces, no leading # or $."""
    text = unicodedata.normalize("NFKC", query.encode(errors="replace").decode().translate(STRAIGHTEN))
    return " ".join(filter(None, (part.lstrip("#$") for part in lower(text).split())))
