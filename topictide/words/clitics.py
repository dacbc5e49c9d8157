"""Takes off the small words that Arabic and Korean write onto a noun."""

import re

from topictide.words.lemmas import dictionary_of
from topictide.words.spelling import lower

_ARTICLE = re.compile("^[وف]?(?:[بك]?ال|لل)(?=..)")
_PROCLITIC = re.compile("^(?:[وف][بل]|[وفبل])(?=...)")
_PRONOUN = re.compile("(?<=...)(?:ها|هم|كم|نا)$")
_FINAL_LETTERS = {"ه": "ة", "ي": "ى"}


def _entry(word: str) -> str | None:
    """Look a word up under either spelling of its last letter."""
    dictionary, last = dictionary_of("ar"), _FINAL_LETTERS.get(word[-1])
    return dictionary.get(word) or (last and dictionary.get(word[:-1] + last))


def bare_arabic(word: str) -> str:
    """Drop the article, a conjunction or preposition, and a possessive: وبالكويت becomes كويت.

    The dictionary protects words that only look so, such as ألمانيا, وزير and كورونا.
    """
    entry = lower(_entry(word) or "")
    if _ARTICLE.match(word):
        rest = _ARTICLE.sub("", word)
        return word if word == entry or not (len(rest) > 2 or _entry(rest)) else rest
    if entry:
        return word
    unprefixed = _PROCLITIC.sub("", word)
    # Before a possessive, a final ة is written ت.
    stems = [
        re.sub("ت$", end, _PRONOUN.sub("", w))
        for w in (word, unprefixed)
        if _PRONOUN.search(w)
        for end in "هت"
    ]
    return next(filter(_entry, [unprefixed, *stems]), word)


_SYLLABLES = range(ord("가"), ord("힣") + 1)
_OPEN = "".join(map(chr, _SYLLABLES[::28]))
_ENDS_IN_L = "".join(map(chr, _SYLLABLES[8::28]))
# Several particles have one shape after a vowel and another after a consonant: 국가 and 어린이 hold none.
_PARTICLES = re.compile(
    rf"(?:(?<=.)(?:들?(?:에서|에게|한테|께서|으로[서써]?|부터|까지|처럼|보다|마다|에)[은는도만의]?|들[이은을의과도]|를)"
    rf"|(?<=.[{_OPEN}])(?:[가는와]|와의)|(?<=.[^{_OPEN}])(?:[이은을과]|과의|이다|이라고)|(?<=.[{_OPEN}{_ENDS_IN_L}])로[는서]?"
    r"|(?<=..)(?:[의도들]|입니다|[하한했된됐]다|[합됩]니다|[했됐]습니다|[하되][는고며]|[해돼한된]))$"
)
_NO_PARTICLE = re.compile(
    "(?:어린이|고양이|원숭이|전문가|정치가|예술가|주의|회의|[경강]기도|제주도|강원도|[남북]도|[반속온]도)$"
)


def bare_korean(word: str) -> str:
    """Drop particles, the plural, and the light verb after a noun: 서울에서는 becomes 서울, 발생했다 발생."""
    return word if _NO_PARTICLE.search(word) else _PARTICLES.sub("", word, count=1)
