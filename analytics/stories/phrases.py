"""Words, and the stretches of text between them, in an array of code points."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analytics.compiling import kernel

LETTER, UNSPACED, SPACE, BREAK, PLAIN = 1, 2, 4, 8, 16
"""Flags of a character. UNSPACED is a script without spaces, a phrase cannot cross a BREAK, and PLAIN is A-Za-z0-9."""
MOST_WORDS, MOST_LETTERS, MOST_UNSPACED = 6, 48, 18
_HYPHEN, _APOSTROPHE, _AT, _SLASH = map(ord, "-'@/")
_PRIME = np.uint64(0x100000001B3)


class Spans(NamedTuple):
    start: NDArray[np.int64]
    end: NDArray[np.int64]
    word: NDArray[np.int64]


class Stretches(NamedTuple):
    first: NDArray[np.int64]
    last: NDArray[np.int64]
    """The spans with which each begins and ends."""
    parts: NDArray[np.int64]
    """The number of pieces between its spaces."""
    key: NDArray[np.uint64]
    spelling: NDArray[np.uint64]
    """Hashes of it in lower case and as written, with any spaces as one."""


def spaced_words(codes: NDArray[np.uint32], flags: NDArray[np.uint8]) -> Spans:
    """Find the words of scripts with spaces, each with its hash. A mention or a part of a path is none.

    The text must begin and end with a space.
    """
    return Spans(*_spaced_words(codes, flags))


@kernel
def _spaced_words(codes: NDArray, flags: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    found, count, start = np.empty((3, len(codes) // 2), np.int64), 0, 1
    while start < len(codes):
        end = start
        if not flags[start - 1] & LETTER and codes[start - 1] != _AT and codes[start - 1] != _SLASH:
            while flags[end] & (LETTER | UNSPACED) == LETTER:
                end += 1
                joins = codes[end] == _HYPHEN or codes[end] == _APOSTROPHE
                end += joins and flags[end + 1] & (LETTER | UNSPACED) == LETTER
        if end == start and flags[start - 1] & UNSPACED:
            while flags[end] & PLAIN:
                end += 1
        if end > start:
            key = np.uint64(0)
            for place in range(start, end):
                key = (key ^ codes[place]) * _PRIME
            found[0, count], found[1, count], found[2, count] = start, end, np.int64(key)
            count += 1
        start = max(end, start + 1)
    return found[0, :count], found[1, :count], found[2, :count]


def stretches(
    spans: Spans, lower: NDArray[np.uint32], written: NDArray[np.uint32], flags: NDArray
) -> Stretches:
    """Find the short stretches that begin and end with a span, cross no break, and repeat no span's word.

    The spans are in order.
    """
    first, last, parts, key, spelling = _stretches(*spans, lower, written, flags).T
    return Stretches(first, last, parts, key.view(np.uint64), spelling.view(np.uint64))


@kernel
def _stretches(
    starts: NDArray, ends: NDArray, words: NDArray, lower: NDArray, written: NDArray, flags: NDArray
) -> NDArray[np.int64]:
    found, count = np.empty((len(starts) * 3, 5), np.int64), 0
    for first in range(len(starts)):
        for last in range(first, len(starts)):
            length, repeats = ends[last] - starts[first], False
            for earlier in range(first, last):
                repeats |= words[earlier] == words[last]
            if repeats or length > MOST_LETTERS:
                break
            key, spelling, parts, held = np.uint64(0), np.uint64(0), 1, 0
            for place in range(starts[first], ends[last]):
                held |= flags[place]
                if not flags[place] & SPACE:
                    key, spelling = (key ^ lower[place]) * _PRIME, (spelling ^ written[place]) * _PRIME
                elif lower[place - 1] == _HYPHEN or lower[place + 1] == _HYPHEN:
                    held |= BREAK
                elif not flags[place - 1] & SPACE:
                    key, spelling, parts = key * _PRIME, spelling * _PRIME, parts + 1
            if held & BREAK or parts > MOST_WORDS or (held & UNSPACED and length > MOST_UNSPACED):
                break
            if count == len(found):
                found = np.concatenate((found, found))
            found[count, 0], found[count, 1], found[count, 2] = first, last, parts
            found[count, 3], found[count, 4] = np.int64(key), np.int64(spelling)
            count += 1
    return found[:count]
