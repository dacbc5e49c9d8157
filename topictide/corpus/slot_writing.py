"""A worker's part of an ingest: merge, tokenise and store some slots."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl

from graphstore.frames import with_null_columns, without_null_columns
from graphstore.schema.corpus import TWEET
from graphstore.store import Part
from topictide.core.config import Config
from topictide.core.slots import Calendar
from topictide.corpus.linking.rows import author_rows, in_slots
from topictide.corpus.merging import merge, slot_rows
from topictide.corpus.old_ids import adopted
from topictide.corpus.redaction import redacted
from topictide.corpus.slot_graph import slot_graphs
from topictide.corpus.suppression import Suppression
from topictide.readers.raw import RECORD
from topictide.words import Lexicon, tokenise


@dataclass(frozen=True)
class WriteSlots:
    """Doing this twice leaves the same graph as doing it once."""

    config: Config
    calendar: Calendar
    lexicon: Lexicon
    suppression: Suppression
    digests: Mapping[datetime, str | None]
    """The slots to write, with what the catalog says that each holds now."""
    staged: pl.DataFrame
    homes: pl.DataFrame
    """The `home` slot of each `id` whose records lie in several."""

    def __call__(self) -> list[dict[str, Any]]:
        """Return the slots' rows for the catalog. A slot that has become empty has no tweets."""
        with closing(self.config.open_graph()) as store:
            stored = store.read(TWEET, slots=self.digests.keys(), columns=["slot", *RECORD])
            held = dict(stored["slot"].value_counts().iter_rows())
            staged = self.staged
            if self.suppression.from_format_1:
                staged = adopted(with_null_columns(staged, RECORD), stored)
            tweets = self._merged(
                pl.concat([without_null_columns(stored.drop("slot")), staged], how="diagonal")
            )
            rows = slot_rows(tweets, self.lexicon.digest)
            changed = [
                slot
                for slot, row in rows.items()
                if (row["digest"], row["tweets"]) != (self.digests[slot], held.get(slot))
            ]
            if changed:
                tweets = tweets.filter(pl.col("slot").is_in(changed))
                tweets = tweets.hstack(
                    tokenise(tweets["text"], tweets["source_lang"], self.lexicon, tweets["slot"])
                )
                authors = in_slots(author_rows(tweets), changed)
                graphs = slot_graphs(tweets, store.derived)
                store.write([Part(graphs[slot] | authors[slot], slot) for slot in changed])
            if emptied := self.digests.keys() - rows.keys():
                store.drop_slots(emptied)
        return [*rows.values(), *({"slot": slot, "tweets": 0} for slot in emptied)]

    def _merged(self, records: pl.DataFrame) -> pl.DataFrame:
        tweets = redacted(self.suppression.allowed(merge(records)), self.suppression)
        tweets = tweets.with_columns(self.calendar.slots(tweets["time"]))
        if self.homes.height:
            tweets = tweets.join(self.homes, on="id", how="left", maintain_order="left")
            tweets = tweets.filter(pl.col("home").is_null() | (pl.col("home") == pl.col("slot"))).drop("home")
        return tweets
