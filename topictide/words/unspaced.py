"""Words of Chinese, Thai, Lao, Khmer and Burmese, by ICU's dictionaries, and Korean without its particles."""

import re

_PARTICLE = re.compile(
    "(?<=..)(?:에서는|에서도|에서|에게|으로|부터|까지|처럼|보다|에는|입니다|[은는이가을를의에와과도로])$"
)


def segment(run: str) -> list[str]:
    from icu4py.breakers import WordBreaker

    return list(WordBreaker(run, "und"))


def without_particle(word: str) -> str:
    return _PARTICLE.sub("", word)
