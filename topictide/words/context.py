"""Decisions that need the other texts of a slot: ambiguous languages, and which words are names."""

import polars as pl

from topictide.words.language import MAYBE_CHINESE, MAYBE_JAPANESE, UNKNOWN
from topictide.words.spelling import END, FORM, LEMMA

COMMON_LANGUAGE = 0.05
"""The share of a slot's texts from which a language has its dictionary loaded. Rarer ones are often wrong guesses."""
NAME_SHARE = 0.25
"""The share of a form's uses that must have a capital inside a sentence for all of them to be a name."""


def with_languages(posts: pl.DataFrame) -> pl.DataFrame:
    """Settle the `lang` of texts in Han characters alone, and name the `dictionary` for each text's lemmas."""
    lang = pl.col("lang")
    if posts["lang"].is_in([MAYBE_CHINESE, MAYBE_JAPANESE]).any():
        lead = ((lang == "ja").cast(pl.Int64) - (lang == "zh")).sum().over("slot")
        japanese = (lead > 0) | ((lead == 0) & (lang == MAYBE_JAPANESE))
        settled = pl.when(japanese).then(pl.lit("ja")).otherwise(pl.lit("zh"))
        posts = posts.with_columns(
            lang=pl.when(lang.is_in([MAYBE_CHINESE, MAYBE_JAPANESE])).then(settled).otherwise(lang)
        )
    count = pl.col("len")
    known = posts.filter(lang != UNKNOWN).group_by("slot", "lang").len()
    main = known.sort("len", "lang").unique("slot", keep="last").select("slot", main="lang")
    common = known.filter(count >= COMMON_LANGUAGE * count.sum().over("slot")).select(
        "slot", "lang", own=lang
    )
    return (
        posts.join(common, on=["slot", "lang"], how="left", maintain_order="left")
        .join(main, on="slot", how="left", maintain_order="left")
        .with_columns(dictionary=pl.coalesce("own", "main", "lang"))
    )


def with_names(words: pl.Series, slots: pl.Series) -> pl.Series:
    """Choose between the form and the lemma of each inflected word, in strings of words.

    The form stays if the slot has it as a name more often than it has the bare lemma. So "Stones scores"
    follows "a goal by Stones".
    """
    word, count = pl.col("word"), pl.col("len")
    tokens = pl.LazyFrame({"slot": slots, "word": words}).with_columns(word.str.split(END)).explode("word")
    counts = tokens.group_by("slot", "word").len().collect()
    parts = word.str.strip_prefix(FORM).str.split_exact(LEMMA, 1).struct.rename_fields(["form", "lemma"])
    names = (
        counts.lazy()
        .filter(word.str.starts_with(FORM))
        .with_columns(parts.struct.unnest())
        .join(counts.lazy().select("slot", form=word, named=count), on=["slot", "form"])
        .join(counts.lazy().select("slot", lemma=word, bare=count), on=["slot", "lemma"], how="left")
        .filter(pl.col("named") > pl.col("bare").fill_null(0))
        .filter(pl.col("named") >= NAME_SHARE * (pl.col("named") + count))
        .group_by("slot")
        .agg(word + END, pl.col("form") + END)
        .collect()
    )
    if names.height:
        rows = slots.to_frame("slot").with_row_index().group_by("slot").agg("index")
        names = names.join(rows, on="slot")
        named = [
            words[at].str.replace_many(marked.to_list(), forms.to_list())
            for at, marked, forms in zip(names["index"], names["word"], names["form"], strict=True)
        ]
        words = words.scatter(names["index"].explode(), pl.concat(named))
    return words.str.replace_all(f"{FORM}[^{LEMMA}]*{LEMMA}", "")
