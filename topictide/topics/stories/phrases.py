"""Naming a story by a phrase that many of its authors used, in their order and spelling."""

import re
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics.numbering import factorize
from analytics.stories import phrases
from analytics.stories.phrases import Spans, spaced_words, stretches
from topictide.topics.labels import label
from topictide.words.spelling import UNSPACED

UNSPACED_WORD = re.compile(f"[{UNSPACED}]")
FLAGS = {
    phrases.LETTER: r"\w",
    phrases.UNSPACED: f"[{UNSPACED}]",
    phrases.SPACE: r"\s",
    phrases.BREAK: r"[^\w\s'&%$-]|\n",
    phrases.PLAIN: "[A-Za-z0-9]",
}
"""A phrase does not run across punctuation, a hashtag's sign or a mention."""
SUPPORT = 0.5
"""A phrase scores the value of its words, times the number of authors who used it to this power."""
FILLER = 0.85
"""Each word of a phrase that is not one of the story's multiplies its score by this."""
LONE = 0.6
"""The same for an event's phrase that is one word or lacks its best word. Such a phrase seldom says what happened."""
FEWEST_AUTHORS = 2

Forms = Callable[[pl.DataFrame], Mapping[str, str]]
"""Given some spellings as `spelled` with their `count`, returns the stored word of those that differ from it."""


@dataclass(frozen=True)
class Sample:
    texts: Sequence[str]
    """Distinct, cleaned, and each by another author where that can be."""
    values: Mapping[str, float]
    """How much each word says about the story, the best first."""
    is_event: bool = False


class _Page:
    """Texts on lines of their own, as code points."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.lines = [text.lower() for text in texts]
        same = (
            text if len(text) == len(line) else line for text, line in zip(texts, self.lines, strict=True)
        )
        self.lower, self.written = "\n".join(["", *self.lines, ""]), "\n".join(["", *same, ""])
        self.codes = _codes(self.lower)
        self.starts = np.cumsum([1, *(len(line) + 1 for line in self.lines)])

    @cached_property
    def flags(self) -> NDArray[np.uint8]:
        table = np.zeros(self.codes.max() + 1, np.uint8)
        letters = "".join(map(chr, np.flatnonzero(np.bincount(self.codes))))
        for flag, pattern in FLAGS.items():
            table[_codes("".join(re.findall(pattern, letters)))] |= flag
        return table[self.codes]

    def line_of(self, places: NDArray[np.int64]) -> NDArray[np.int64]:
        return self.starts.searchsorted(places, "right") - 1


def _codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def ranked_phrases(samples: Sequence[Sample], forms: Forms, denials: Set[str], most: int) -> list[list[str]]:
    """Return each story's best phrases, the best first, and then its main words.

    If most texts hold one of the `denials`, so must a phrase: a correction must not read like its rumour.
    """
    page, sizes = _Page([text for own in samples for text in own.texts]), [len(own.texts) for own in samples]
    story = np.arange(len(samples)).repeat(sizes)
    words = pl.DataFrame(
        [
            (number, word, value, rank == 0, word in denials)
            for number, own in enumerate(samples)
            for rank, (word, value) in enumerate(own.values.items())
        ],
        {"story": pl.Int64, "word": pl.String, "value": pl.Float64, "best": pl.Boolean, "denies": pl.Boolean},
        orient="row",
    )
    both = [_spaced(page, story, words, forms), _searched(page, samples, words)]
    spans = Spans(*map(np.concatenate, zip(*both, strict=True)))
    order = np.lexsort((spans.end, spans.start))
    spans = Spans(*(column[order] for column in spans))
    found = stretches(spans, page.codes, _codes(page.written), page.flags)
    lines = page.line_of(spans.start)[found.first]
    once = factorize(lines, found.spelling).first
    first, last, parts, key, spelling, line = (column[once] for column in (*found, lines))

    def total(column: str) -> NDArray[np.float64]:
        running = np.append(0, words[column].to_numpy()[spans.word].cumsum())
        return running[last + 1] - running[first]

    count, denying = last - first + 1, total("denies") > 0
    lone = np.array([own.is_event for own in samples])[story[line]] & ((count == 1) | (total("best") == 0))
    worth = total("value") * FILLER ** np.maximum(parts - count, 0) * np.where(lone, LONE, 1)
    must_deny = 2 * np.bincount(story[np.unique(line[denying])], minlength=len(samples)) > sizes
    phrase, spelled = factorize(story[line], key), factorize(story[line], spelling)
    authors = np.bincount(phrase.number)[phrase.number]
    # The first use of a phrase gives its worth, and its commonest spelling stands for it.
    rows = pl.DataFrame(
        {
            "story": story[line],
            "phrase": phrase.number,
            "score": (worth[phrase.first][phrase.number] * (authors - 1) ** SUPPORT).round(6),
            "uses": np.bincount(spelled.number)[spelled.number],
            "start": spans.start[first],
            "end": spans.end[last],
            "allowed": (authors >= FEWEST_AUTHORS) & (denying | ~must_deny[story[line]]),
        }
    )[spelled.first].filter("allowed")
    rows = rows.sort("story", -pl.col("score"), "phrase", -pl.col("uses"), maintain_order=True)
    rows = rows.filter(pl.col("phrase").is_first_distinct()).filter(
        pl.int_range(pl.len()).over("story") < most
    )
    ranked: list[list[str]] = [[] for _ in samples]
    for number, start, end in rows.select("story", "start", "end").iter_rows():
        ranked[number].append(" ".join(page.written[start:end].split()))
    labels = (label(word for word in own.values if not word.startswith("@")) for own in samples)
    return [[*own, last or "(mentions only)"] for own, last in zip(ranked, labels, strict=True)]


def _spaced(page: _Page, story: NDArray[np.int64], words: pl.DataFrame, forms: Forms) -> Spans:
    """Find the words between spaces that are their story's, or a form of one. A span's word is its row in `words`."""
    found = spaced_words(page.codes, page.flags)
    number, first = factorize(found.word)
    ends = zip(found.start[first].tolist(), found.end[first].tolist(), strict=True)
    spelled = pl.Series([page.lower[start:end] for start, end in ends], dtype=pl.String)
    used = pl.DataFrame({"spelled": spelled, "count": np.bincount(number)})
    stored = spelled.replace(forms(used.filter(pl.col("count") >= FEWEST_AUTHORS)))
    rows, own = (
        words.select("story", pl.col("word").hash()).with_row_index("row"),
        story[page.line_of(found.start)],
    )
    exact, inflected = (
        pl.DataFrame({"story": own, "word": word.hash().gather(number)})
        .join(rows, on=["story", "word"], how="left", maintain_order="left")
        .get_column("row")
        for word in (spelled, stored)
    )
    row = exact.fill_null(inflected).cast(pl.Int64).fill_null(-1).to_numpy()
    return Spans(found.start[row >= 0], found.end[row >= 0], row[row >= 0])


def _searched(page: _Page, samples: Sequence[Sample], words: pl.DataFrame) -> Spans:
    """Find the first use in each text of its story's words that spaces do not mark off."""
    firsts, starts = np.cumsum([0, *(len(own.texts) for own in samples)]).tolist(), page.starts.tolist()
    found = [
        (starts[line] + start, starts[line] + start + len(word), row)
        for row, (story, word) in enumerate(words.select("story", "word").iter_rows())
        if " " in word or UNSPACED_WORD.search(word)
        for line in range(firsts[story], firsts[story + 1])
        if (start := page.lines[line].find(word)) >= 0
    ]
    return Spans(*np.array(found, np.int64).reshape(-1, 3).T)
