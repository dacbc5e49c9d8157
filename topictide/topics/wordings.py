"""Telling copies apart from distinct texts, and words from their spelling, by hashes."""

from dataclasses import dataclass

import polars as pl

from analytics.numbering import factorize
from topictide.words.emoji import without_emoji

TEXT_COLUMNS = ("slot", "wording", "topic", "lang", "written", "words")
WORD, MENTION = 0, 2
KINDS = 8
"""A feature is a hash, with its kind as the remainder by this."""


def feature(name: pl.Expr, kind: int | pl.Expr) -> pl.Expr:
    return name.hash() // KINDS * KINDS + (pl.lit(kind) if isinstance(kind, int) else kind).cast(pl.UInt64)


def word_hash(word: pl.Expr) -> pl.Expr:
    return feature(word, word.str.starts_with("@") * MENTION)


@dataclass(frozen=True)
class Wordings:
    tweets: pl.DataFrame
    """With the hash of their words as `wording`, that of their author as `writer` or 0, and their row of `texts`."""
    texts: pl.DataFrame
    """TEXT_COLUMNS of the first tweet of each wording in each slot. Its `words` are hashes, and without emoji."""
    spellings: pl.DataFrame
    """Each of those hashes as `word`, and how it is `spelled`."""


def wordings(tweets: pl.DataFrame) -> Wordings:
    """Hash some stored tweets, each with its `topic`. Their own `text` becomes `written`."""
    author = pl.col("author")
    tweets = tweets.rename({"text": "written"}).with_columns(
        wording=pl.col("words").list.join(" ").hash(),
        writer=pl.when(author.is_null()).then(0).otherwise(author.hash()).cast(pl.UInt64),
    )
    text, first = factorize(tweets["wording"].to_numpy(), tweets["slot"].to_physical().to_numpy())
    texts = tweets.select(TEXT_COLUMNS)[first].with_columns(without_emoji(pl.col("words")))
    spelled = texts["words"].explode().drop_nulls().unique().to_frame("spelled")
    return Wordings(
        tweets.with_columns(text=text),
        texts.with_columns(pl.col("words").list.eval(word_hash(pl.element()))),
        spelled.with_columns(word=word_hash(pl.col("spelled"))),
    )
