"""Turns a column of texts into columns of languages, words and hashtags."""

import polars as pl

from topictide.words.cleaning import clean
from topictide.words.context import with_languages, with_names
from topictide.words.language import detect_all
from topictide.words.language_tags import language_code
from topictide.words.lexicon import Lexicon
from topictide.words.rules import rules_for

NO_LEXICON = Lexicon()


def tokenise(
    texts: pl.Series, langs: pl.Series, lexicon: Lexicon = NO_LEXICON, slots: pl.Series | None = None
) -> pl.DataFrame:
    """Return `lang`, `words` and `hashtags` for each text, in order.

    `langs` holds the platform's stated language, or null. A row's result depends on the distinct texts that
    share its value in `slots`, and not on their order. Without `slots`, each row stands alone.
    """

    # Retweets differ from their originals only in what cleaning removes, so copies are dropped twice.
    spelled, spelling = distinct_rows(texts.fill_null("").cast(pl.String).to_frame("text"))
    cleaned = clean(spelled["text"])
    distinct, body = distinct_rows(cleaned.select("text"))
    slots = pl.int_range(len(texts), eager=True) if slots is None else slots
    posts, post = distinct_rows(pl.DataFrame({"body": body[spelling], "tag": langs, "slot": slots}))

    pairs, pair = distinct_rows(posts.select("body", "tag"))
    own = pairs["tag"].cast(pl.String)
    own = own.replace({tag: language_code(tag) for tag in own.drop_nulls().unique()})
    untold = own.is_null().arg_true()
    own.scatter(untold, detect_all(distinct["text"][pairs["body"][untold]]))
    posts = with_languages(posts.with_columns(lang=own[pair]))

    jobs, job = distinct_rows(posts.select("body", "lang", "dictionary"))
    words = rules_for(lexicon).words(distinct["text"][jobs["body"]], jobs["lang"], jobs["dictionary"])
    found = posts.select("lang", words=with_names(words, job.to_numpy(), posts["slot"]))
    return found[post].with_columns(cleaned["hashtags"][spelling])


def distinct_rows(rows: pl.DataFrame, *by: str) -> tuple[pl.DataFrame, pl.Series]:
    """Return the first of the rows that agree in some columns, or in all, and each row's place among those."""
    numbered = rows.with_row_index()
    first = numbered.select(pl.col("index").first().over(by or rows.columns)).to_series()
    is_first = first == numbered["index"]
    return rows.filter(is_first), (is_first.cum_sum() - 1)[first]
