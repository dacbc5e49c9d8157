"""Emoji as words: which characters they are, and which stored words."""

import re

import polars as pl

# The characters from U+2600 to U+2B55 that have Unicode's Emoji property. Lower ones are mostly arrows and bullets.
_SYMBOLS = (
    "☀-☄☎☑☔☕☘☝☠☢☣☦☪☮☯☸-☺♀♂♈-♓♟♠♣♥♦♨♻♾♿⚒-⚗"
    "⚙⚛⚜⚠⚡⚧⚪⚫⚰⚱⚽⚾⛄⛅⛈⛎⛏⛑⛓⛔⛩⛪⛰-⛵⛷-⛺⛽✂✅✈-✍✏✒✔"
    "✖✝✡✨✳✴❄❇❌❎❓-❕❗❣❤➕-➗➡➰➿⤴⤵⬅-⬇⬛⬜⭐⭕"
)
_PICTURE = f"[⌚⌛⏰⏳{_SYMBOLS}🆑-🆚🌀-🙏🚀-\U0001f6ff🟠-\U0001f7f0🤌-\U0001faff]"
EMOJI = re.compile(f"{_PICTURE}(?:\u200d{_PICTURE}|[\U000e0020-\U000e007f])*|[\U0001f1e6-\U0001f1ff]{{2}}")
"""A picture with those joined to it, or a flag."""
EMOTICON = r"\[\w{1,8}\]"
"""Weibo spells its emoji out, as in [蜡烛]."""


def is_emoji(word: pl.Expr) -> pl.Expr:
    """Whether a stored word is an emoji."""
    return word.str.contains(f"^(?:{EMOJI.pattern}|{EMOTICON})$")


def without_emoji(words: pl.Expr) -> pl.Expr:
    """Drop the emoji from lists of words. Topics agree better with people's labels without them."""
    return words.list.filter(~is_emoji(pl.element()))
