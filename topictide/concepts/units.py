"""What a run with a thesaurus makes of each tweet."""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from graphstore.schema.tables import WORDS
from graphstore.store import GraphStore
from topictide.concepts.matching import Match, Matcher
from topictide.concepts.thesaurus import Thesaurus, fingerprint
from topictide.words import Lexicon, tokenise
from topictide.words.cleaning import clean
from topictide.words.emoji import without_emoji


class Annotator:
    def __init__(self, thesaurus: Thesaurus, lexicon: Lexicon) -> None:
        self.ids, self.names, self._leaves = (
            thesaurus.concepts[name].to_list() for name in ("id", "name", "leaf")
        )
        self.matcher, self._lexicon = Matcher(thesaurus, lexicon), lexicon
        self.labels = [tuple(map(str.casefold, own)) for own in thesaurus.concepts["labels"].to_list()]
        self.lang = thesaurus.lang
        place = {id: number for number, id in enumerate(self.ids)}
        self._parents: dict[int, list[int]] = defaultdict(list)
        for concept, broader in thesaurus.broader.select("concept", "broader").iter_rows():
            self._parents[place[concept]].append(place[broader])

    def descendants(self, concept: int) -> set[int]:
        found, level = set[int](), {concept}
        while (
            level := {child for child, parents in self._parents.items() if not level.isdisjoint(parents)}
            - found
        ):
            found |= level
        return found

    def counted(self, concept: int, units: str) -> list[int]:
        """Return the concepts that a match counts towards. A leaf with no parent stands for itself."""
        if units in ("leaves", "broaders") and not self._leaves[concept]:
            return []
        return self._parents.get(concept, [concept]) if units == "broaders" else [concept]

    def matches(self, tweets: pl.DataFrame) -> tuple[list[str], list[list[Match]]]:
        """Return each tweet's cleaned text and the matches in it."""
        pairs = list(zip(clean(tweets["text"].fill_null(""))["text"], tweets["lang"], strict=True))
        found = {pair: self.matcher.find(*pair) for pair in set(pairs)}
        return [text for text, _ in pairs], [found[pair] for pair in pairs]

    def annotate(self, tweets: pl.DataFrame, units: str) -> pl.DataFrame:
        """Add the ids of each tweet's `concepts`, and its `units`: what topics are made of."""
        texts, matches = self.matches(tweets)
        counted = [[each for match in own for each in self.counted(match.concept, units)] for own in matches]
        ids, names = (
            _lists([[column[concept] for concept in own] for own in counted])
            for column in (self.ids, self.names)
        )
        tweets = tweets.with_columns(concepts=ids, units="words" if units == "words" else names)
        if units != "mixed":
            return tweets
        return tweets.with_columns(
            units=pl.col("units").list.concat(unmatched(tweets, texts, matches, self._lexicon))
        )


def unmatched(
    tweets: pl.DataFrame, texts: Sequence[str], matches: Sequence[Sequence[Match]], lexicon: Lexicon
) -> pl.Series:
    """Return the words of each text that are in no match."""

    def rest(text: str, own: Sequence[Match]) -> str:
        if not own:
            return text.removeprefix("'s")
        starts, ends = [0, *(match.end for match in own)], [*(match.start for match in own), len(text)]
        return " , ".join(text[start:end].removeprefix("'s") for start, end in zip(starts, ends, strict=True))

    rests = pl.Series(map(rest, texts, matches), dtype=pl.String)
    found = tokenise(rests, tweets["lang"], lexicon, tweets.get_column("slot", default=None))
    return found.select(without_emoji(pl.col("words")))["words"]


def _lists(rows: list[list[str]]) -> pl.Series:
    """Splitting strings is many times quicker than building a column from lists."""
    joined = pl.Series(["\x1f".join(row) or None for row in rows], dtype=pl.String)
    return joined.str.split("\x1f").fill_null([]).cast(WORDS)


_LATEST: dict[tuple[str, Lexicon], Annotator] = {}


def annotator_for(store: GraphStore, reference: str, lexicon: Lexicon) -> Annotator:
    known = _LATEST.get((fingerprint(reference), lexicon))
    return known or annotator_of(Thesaurus.from_store(store, reference), lexicon)


def annotator_of(thesaurus: Thesaurus, lexicon: Lexicon) -> Annotator:
    """A fingerprint always stands for the same thesaurus, so a process keeps the last one that it used."""
    if not (annotator := _LATEST.get(key := (thesaurus.id, lexicon))):
        annotator = Annotator(thesaurus, lexicon)
        _LATEST.clear()
        _LATEST[key] = annotator
    return annotator
