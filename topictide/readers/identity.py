"""Settle the ids that depend on the rest of a file, as its pieces come back in order."""

from dataclasses import dataclass, field
from datetime import datetime

import polars as pl

from topictide.core.digests import digest
from topictide.readers.ids import MADE, OWN_FILE
from topictide.readers.raw import PEOPLE


@dataclass
class FileIds:
    """What the earlier pieces of one file have left."""

    mark: str | None = None
    """Stands for the file in the ids of its authors. It comes from the first post, and so outlasts a renaming."""
    _authors: dict[str, str] = field(default_factory=dict)
    _seen: list[tuple[datetime, datetime, pl.DataFrame]] = field(default_factory=list)

    def settle(self, tweets: pl.DataFrame) -> pl.DataFrame:
        if tweets.is_empty():
            return tweets
        self.mark = self.mark or digest(tweets["id"][0])[:6]
        return self._numbered(self._scoped(tweets))

    def _scoped(self, tweets: pl.DataFrame) -> pl.DataFrame:
        """Complete each user id that holds only in this file with its first handle, or else the file's mark."""
        # A name may end in the same sign, and then stands in both columns.
        local = {
            person: pl.col(person).str.ends_with(OWN_FILE) & pl.col(person).ne_missing(pl.col(name))
            for person, name in PEOPLE.items()
            if tweets[person].count() and tweets[person].str.ends_with(OWN_FILE).any()
        }
        if not local:
            return tweets
        named = tweets.filter(local.get("author", False)).select("author", "author_name")
        for author, name in named.drop_nulls().unique("author", keep="first").rows():
            self._authors.setdefault(author, author + name)
        marked = (
            pl.when(is_local)
            .then(
                pl.col(person).replace_strict(
                    self._authors, default=pl.col(person) + self.mark, return_dtype=pl.String
                )
            )
            .otherwise(person)
            for person, is_local in local.items()
        )
        return tweets.with_columns(marked)

    def _numbered(self, tweets: pl.DataFrame) -> pl.DataFrame:
        """Number equal rows, which are separate posts unless they also have one id."""
        is_made = tweets["id"].str.contains(MADE)
        if not is_made.any():
            return tweets
        made = tweets.filter(is_made)
        start = sum(rows.height for _, _, rows in self._seen)
        place = pl.int_range(start, start + made.height, dtype=pl.UInt64)
        rows = made.select(
            post=pl.col("id").hash(),
            row=pl.when(pl.col("source_id").is_null()).then(place).otherwise(pl.col("source_id").hash()),
        )
        first, last = made.select(pl.min("time").alias("first"), pl.max("time")).row(0)
        earlier = [own for since, until, own in self._seen if since <= last and until >= first]
        self._seen.append((first, last, rows))
        alike = pl.concat([rows.clear(), *earlier], rechunk=False).filter(
            pl.col("post").is_in(rows["post"].implode())
        )
        known = pl.concat([alike, rows])
        known = known.filter(pl.col("post").is_duplicated()).unique(maintain_order=True)
        if known.is_empty():
            return tweets
        numbered = known.with_columns(number=pl.int_range(1, pl.len() + 1).over("post"))
        number = rows.join(numbered, on=["post", "row"], how="left", maintain_order="left")["number"]
        suffix = ("-" + number.cast(pl.String)).set((number == 1).fill_null(True), "")
        return tweets.with_columns(tweets["id"].clone().scatter(is_made.arg_true(), made["id"] + suffix))
