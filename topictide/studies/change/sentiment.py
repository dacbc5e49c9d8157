"""The sentiment and emotions of texts, from their stored words."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from topictide.core.errors import TopictideError
from topictide.core.progress import log
from topictide.core.stores import Stores
from topictide.studies.change.lexicons import ANY_LANGUAGE, built_in, from_file
from topictide.words import NEGATIONS, Lexicon, affirmative

NEGATED = -0.75
""""Not good" is less bad than "good" is good."""
WARN_BELOW = 0.9
OWN_FILE = "Give a lexicon of your own with --lexicon FILE."


@dataclass(frozen=True)
class Scorer:
    entries: pl.DataFrame

    @classmethod
    def of(cls, workspace: Stores, lexicon: str | Path | None) -> Scorer:
        """Use the built-in lists, apart from the languages of the user's own file."""
        if lexicon is None:
            return cls(built_in())
        own = from_file(lexicon, Lexicon.stored(workspace))
        if ANY_LANGUAGE in own["lang"]:
            return cls(own)
        return cls(pl.concat([own, built_in().join(own, on="lang", how="anti")]))

    def score(self, texts: pl.DataFrame, skip: tuple[str, ...] = ()) -> pl.DataFrame:
        """Add `covered`, `sentiment` and `emotions` to rows with `lang` and `words`.

        Sentiment is the mean valence of a text's listed words. It is 0 if there are none, and null if the
        text's language has no list. The words in `skip` do not count.
        """
        languages = self.entries["lang"].unique().to_list()
        lang = pl.col("lang").fill_null("")
        listed = pl.when(lang.is_in(languages)).then(lang).otherwise(pl.lit(ANY_LANGUAGE))
        rows = texts.with_row_index("row").with_columns(covered=listed.is_in(languages))
        words = (
            rows.filter("covered")
            .select("row", "words", lang=listed)
            .explode("words")
            .rename({"words": "word"})
        )
        endings = words["word"].filter(words["word"].str.ends_with("ない")).unique().to_list()
        stems = {
            word: stem for word in endings if word not in self.entries["word"] and (stem := affirmative(word))
        }
        # Most words are not listed. Two of those keep the listed ones as far apart as any negation reaches.
        matters = pl.col("word").is_in(
            pl.concat([self.entries["word"], pl.Series([*NEGATIONS, *stems])]).implode()
        )
        words = words.with_columns(matters=matters).filter(
            pl.any_horizontal(pl.col("matters").shift(back) for back in range(3))
        )
        words = words.with_columns(
            pl.col("word").replace(stems),
            inflected=pl.col("word").is_in(pl.Series(list(stems), dtype=pl.String).implode()),
        ).join(
            self.entries.filter(~pl.col("word").is_in(skip)),
            on=["lang", "word"],
            how="left",
            maintain_order="left",
        )
        found = (
            words.with_columns(negated=_negated())
            .filter(pl.col("emotions").is_not_null())
            .with_columns(valence=pl.col("valence") * pl.when("negated").then(NEGATED).otherwise(1))
        )
        valences = found.group_by("row").agg(sentiment=pl.mean("valence").round(9))
        felt = found.filter(~pl.col("negated")).explode("emotions").drop_nulls("emotions")
        emotions = felt.group_by("row").agg(pl.col("emotions").unique().sort())
        rated = self.entries.drop_nulls("valence")["lang"].unique().to_list()
        return (
            rows.join(valences, on="row", how="left", maintain_order="left")
            .join(emotions, on="row", how="left", maintain_order="left")
            .with_columns(sentiment=pl.when(listed.is_in(rated)).then(pl.col("sentiment").fill_null(0)))
            .drop("row")
        )


def _negated() -> pl.Expr:
    """A negation turns the first listed word among the next two, and Japanese ない the word before it."""

    def near(value: pl.Expr, back: int) -> pl.Expr:
        return (value.shift(back) & (pl.col("row").shift(back) == pl.col("row"))).fill_null(False)

    word = pl.col("word")
    # In "no me gusta nada" the second negation only agrees with the first.
    agrees = (
        (pl.col("lang") == "es")
        & ~word.is_in(["no", "ni", "sin"])
        & (near(word == "no", 1) | near(word == "no", 2))
    )
    turns = word.is_in(NEGATIONS - {"ない"}) & ~agrees
    unlisted = pl.col("emotions").is_null()
    return (
        near(turns, 1)
        | (near(turns, 2) & near(unlisted, 1))
        | (pl.col("inflected") ^ near(word == "ない", -1))
    )


def weighted_sentiment() -> pl.Expr:
    """The mean `sentiment` by `weight`, which is null where no text has one."""
    weight = pl.col("weight").filter(pl.col("sentiment").is_not_null())
    return ((pl.col("sentiment") * pl.col("weight")).sum() / weight.sum()).fill_nan(None).round(6)


def report_gaps(languages: pl.DataFrame, *, required: bool = False) -> None:
    """Say which languages have no lexicon, given scored texts, or their totals by `lang` and `covered`."""
    missed = languages.filter(~pl.col("covered")).group_by("lang").agg(pl.sum("weight"))
    share = 1 - float(missed["weight"].sum()) / max(float(languages["weight"].sum()), 1e-12)
    if share >= WARN_BELOW:
        return
    names = ", ".join(
        missed.sort("weight", "lang", descending=[True, False])["lang"].fill_null("und").head(4)
    )
    if required and not languages["covered"].any():
        raise TopictideError(
            f"There is no sentiment lexicon for the language of these texts ({names}).\n{OWN_FILE}"
        )
    log.warning(
        "There is no sentiment lexicon for %s, so %.0f%% of the texts are not scored. %s",
        names,
        100 * (1 - share),
        OWN_FILE,
    )
