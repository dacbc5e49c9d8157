"""Finding the characters that no installed font can draw."""

import functools
import unicodedata
from html import escape, unescape

from topictide.core.errors import TopictideError
from topictide.core.progress import log
from topictide.figures.theme import FONT, JAPANESE_FONT

UNASSIGNED = "\U0010fffd"
EMOJI_PARTS = ("So", "Sk", "Cn")
"""The categories of symbols, skin tones, and emoji newer than Python's tables."""
JOINERS = "\ufe0f\u20e3"
"""The marks that make a character an emoji or a keycap. The renderer draws a box for the pair."""


def drawable(svg: str) -> str:
    """Return an SVG that holds no empty box. A missing symbol is left out; a missing script is an error."""
    foreign = sorted(letter for letter in set(unescape(svg)) if not letter.isascii())
    scripts = {_script(letter): letter for letter in reversed(foreign) if letter.isalpha()}
    if missing := [letter for letter in scripts.values() if _is_box(letter)]:
        raise TopictideError(
            f"No installed font can draw {' '.join(missing)}, so this figure would show empty boxes.\n"
            "Install a font for that script (for Japanese, Noto Sans CJK: `apt install fonts-noto-cjk`), "
            "or save the figure as SVG or HTML."
        )
    symbols = [
        letter for letter in foreign if unicodedata.category(letter) in EMOJI_PARTS and _is_box(letter)
    ]
    if symbols:
        log.warning("No installed font can draw %s, so the figure leaves them out.", " ".join(symbols))
    if scripts.keys() & {"CJK", "HIRAGANA", "KATAKANA"}:
        # The renderer tries only the first family that is installed, and then any font at all.
        svg = svg.replace(FONT, JAPANESE_FONT)
    return svg.translate(dict.fromkeys(map(ord, [*symbols, *JOINERS])))


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def _is_box(letter: str) -> bool:
    return _picture(letter) == _picture(UNASSIGNED)


@functools.cache
def _picture(letter: str) -> bytes:
    """Ask the renderer itself, since it has its own way of finding fonts."""
    import vl_convert

    text = f'<text y="18" font-size="18" font-family="{FONT}">{escape(letter)}</text>'
    return vl_convert.svg_to_png(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24">{text}</svg>'
    )
