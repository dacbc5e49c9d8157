"""Naming a story by a phrase that many of its authors used, in their order and spelling."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

import polars as pl

from topictide.topics.labels import label
from topictide.words import Lexicon, tokenise
from topictide.words.spelling import UNSPACED

SPACED_WORD = re.compile(
    rf"(?<![@/])\b[^\W{UNSPACED}]+(?:[-'][^\W{UNSPACED}]+)*|(?<=[{UNSPACED}])[A-Za-z0-9]+"
)
UNSPACED_WORD = re.compile(f"[{UNSPACED}]")
BREAK = re.compile(r"[^\w\s'&%$-]|\n|\s-|-\s")
"""A phrase does not run across punctuation, a hashtag's sign or a mention."""
MOST_WORDS, MOST_LETTERS, MOST_UNSPACED = 6, 48, 18
SUPPORT = 0.5
"""A phrase scores the value of its words, times the number of authors who used it to this power."""
FILLER = 0.85
"""Each word of a phrase that is not one of the story's multiplies its score by this."""
LONE = 0.6
"""The same for an event's phrase that is one word or lacks its best word. Such a phrase seldom says what happened."""
FEWEST_AUTHORS = 2


@dataclass(frozen=True)
class Sample:
    texts: Sequence[str]
    """Distinct, cleaned, and each by another author where that can be."""
    values: Mapping[str, float]
    """How much each word says about the story, the best first."""
    is_event: bool = False


def word_forms(texts: pl.DataFrame, lexicon: Lexicon) -> dict[str, str]:
    """Return the stored word of each spelling in some rows of `text` and `lang`, where it differs from lower case."""
    used = Counter(word for text in texts["text"] for word in SPACED_WORD.findall(text.lower()))
    spelled = sorted(word for word, count in used.items() if count >= FEWEST_AUTHORS)
    langs = texts["lang"].drop_nulls().value_counts().sort("count", "lang")["lang"]
    lang = pl.repeat(langs[-1] if len(langs) else None, len(spelled), dtype=pl.String, eager=True)
    words = tokenise(pl.Series(spelled, dtype=pl.String), lang, lexicon)["words"].list.last()
    return {form: word for form, word in zip(spelled, words, strict=True) if word and word != form}


def phrase(
    sample: Sample, forms: Mapping[str, str], taken: Container[str], denials: Set[str] = frozenset()
) -> str:
    """Return the best phrase whose lower case is not `taken`, or else the story's main words.

    If most texts hold one of the `denials`, so must the phrase: a correction must not read like its rumour.
    """
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    worth: dict[str, float] = {}
    denying, denying_texts = set(), 0
    searched = [word for word in sample.values if UNSPACED_WORD.search(word) or " " in word]
    for text in sample.texts:
        found = dict(_phrases(text, sample.values, forms, searched))
        for spelled, words in found.items():
            key = spelled.lower()
            spellings[key][spelled] += 1
            if key not in worth:
                fillers = max(spelled.count(" ") + 1 - len(words), 0)
                worth[key] = sum(sample.values[word] for word in words) * FILLER**fillers
                if sample.is_event and (len(words) == 1 or next(iter(sample.values)) not in words):
                    worth[key] *= LONE
                denying |= set() if denials.isdisjoint(words) else {key}
        denying_texts += any(spelled.lower() in denying for spelled in found)
    allowed = denying if 2 * denying_texts > len(sample.texts) else worth.keys()
    scores = {
        key: worth[key] * (used.total() - 1) ** SUPPORT
        for key, used in spellings.items()
        if used.total() >= FEWEST_AUTHORS and key in allowed and key not in taken
    }
    if not scores:
        return label(word for word in sample.values if not word.startswith("@")) or "(mentions only)"
    return spellings[max(scores, key=scores.__getitem__)].most_common(1)[0][0]


def _phrases(
    text: str, values: Mapping[str, float], forms: Mapping[str, str], searched: Sequence[str]
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield the stretches of a text that begin and end with one of the story's words, and those words."""
    lower = text.lower()
    if len(lower) != len(text):
        text = lower
    spans = [
        (*found.span(), word)
        for found in SPACED_WORD.finditer(lower)
        if (word := found[0]) in values or (word := forms.get(word, "")) in values
    ]
    spans += [(start, start + len(word), word) for word in searched if (start := lower.find(word)) >= 0]
    spans.sort()
    for first, (start, _, _) in enumerate(spans):
        words: tuple[str, ...] = ()
        for _, end, word in spans[first:]:
            stretch = text[start:end]
            longest = MOST_UNSPACED if searched and UNSPACED_WORD.search(stretch) else MOST_LETTERS
            if word in words or len(stretch) > longest or BREAK.search(stretch):
                break
            if len(parts := stretch.split()) > MOST_WORDS:
                break
            words += (word,)
            yield " ".join(parts), words
