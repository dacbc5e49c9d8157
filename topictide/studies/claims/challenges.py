"""Tweets that deny or question a claim: in a reply, in a quote, or by repeating it."""

from datetime import timedelta

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from graphstore.schema.tables import WORDS
from topictide.topics.rivals.cues import DENIAL, QUESTION, Cues
from topictide.words import NEGATIONS, affirmative, is_negative_form
from topictide.words.tokeniser import distinct_rows

REPEAT_WINDOW = timedelta(days=7)
FEWEST_SHARED_WORDS = 3
LEAST_SHARED = 0.33
"""A repeat has this cosine with its claim, where each word that a text holds adds √idf to its squared length."""
CLOSE = 0.5
"""From this cosine, one repeat with a cue is a challenge even if no other tweet bears it out."""
BACKGROUND_TEXTS = 10_000
"""Added to the corpus in each idf, so that the subject of a small collection does not count as a common word."""
COMMON = 0.1
"""A word in more than this share of that enlarged corpus, such as the one that gathered it, says nothing."""
MOSTLY = 2 / 3
CLAIMS_AT_ONCE = 64


def with_cues(tweets: pl.DataFrame, cues: Cues) -> pl.DataFrame:
    """Add each tweet's `cues`, and the words that it has `negated`."""
    texts, places = distinct_rows(tweets.select("text", "words"), "text")
    word = pl.col("words")
    words = texts.select(pl.int_range(pl.len()).alias("place"), word).explode("words").drop_nulls()
    # Only the words around a negation matter, and few texts have one.
    negating = words.filter(word.is_in(NEGATIONS) | is_negative_form(word))["place"]
    words = words.filter(pl.col("place").is_in(negating.implode()))
    forms = {form: affirmative(form) for form in words.filter(is_negative_form(word))["words"].unique()}

    def beside(step: int) -> pl.Expr:
        return pl.when(pl.col("place").shift(step) == pl.col("place")).then(word.shift(step))

    # Japanese negates the word before, and the other languages the word after.
    follows = beside(1).is_in(NEGATIONS - {"ない"}) | (beside(-1) == "ない")
    negated = (
        words.select(
            "place",
            negated=pl.coalesce(
                word.replace_strict(forms, default=None, return_dtype=pl.String), pl.when(follows).then(word)
            ),
        )
        .filter(~pl.col("negated").is_in(cues.harmless))
        .group_by("place")
        .agg("negated")
    )
    marks = (
        texts.with_columns(place=pl.int_range(pl.len()), cues=cues.found(texts["text"]))
        .join(negated, on="place", how="left", maintain_order="left")
        .select("cues", pl.col("negated").fill_null(pl.lit([], WORDS)))
    )
    return tweets.hstack(marks[places])


def find_challenges(
    claims: pl.DataFrame, marked: pl.DataFrame, texts: pl.DataFrame, total: int, cues: Cues
) -> pl.DataFrame:
    """Return `claim`, `row`, `via`, `kind` and `cue` for each text that challenges a claim, perhaps `outright`.

    `claims` and `marked` are traced tweets with their words and cues, in order of time; `marked` have some cue or
    negation. `texts` counts the texts that hold each `word`, of a `total`.
    """
    total += BACKGROUND_TEXTS
    common = texts.filter(pl.col("texts") > COMMON * total)["word"]
    marked = marked.with_columns(pl.col("negated").list.filter(~pl.element().is_in(common.implode())))
    answers = marked.select("row", "via", claim="source").filter(pl.col("via").is_in(["reply", "quote"]))
    denies = pl.col("cues").list.eval(cues.kind(pl.element()) == DENIAL).list.any()
    # A text that repeats a correction, with a cue, agrees with it.
    repeats = _repeats(claims.filter(~denies), marked, texts, total).with_columns(via=pl.lit("repeat"))
    own = claims.select("words", claim="row", claimed="time", own_cues="cues", own_negated="negated")
    pairs = (
        pl.concat([answers, repeats], how="diagonal")
        .unique(["claim", "row"], keep="first")
        .filter(pl.col("claim") != pl.col("row"))
        .join(marked.select("row", "time", "cues", "negated"), on="row")
        .join(own, on="claim")
    )

    def new_cue(kind: str) -> pl.Expr:
        new = pl.col("cues").list.set_difference("own_cues")
        return new.list.eval(pl.element().filter(cues.kind(pl.element()) == kind)).list.min()

    denial, repeat = pl.coalesce(new_cue(DENIAL), "negation"), pl.col("via") == "repeat"
    found = (
        pairs.join(_negations(pairs), on=["claim", "row"], how="left")
        .filter(~repeat | (pl.col("time") > pl.col("claimed")))
        .select(
            "claim",
            "row",
            "via",
            kind=pl.when(denial.is_not_null()).then(pl.lit(DENIAL)).otherwise(pl.lit(QUESTION)),
            cue=pl.coalesce(denial, new_cue(QUESTION)),
            outright=new_cue(DENIAL).is_not_null(),
            convincing=~repeat | (pl.col("cosine") >= CLOSE) | pl.col("negation").is_not_null(),
        )
        .drop_nulls("cue")
    )
    # In a large corpus some tweet always shares a few words and has a cue. A real dispute has several cues.
    found = found.filter(pl.col("convincing") | (pl.n_unique("cue").over("claim") > 1)).drop("convincing")
    # News hedges with words of doubt, so one questioning repeat is not enough.
    found = found.filter(~repeat | (pl.col("kind") == DENIAL) | (pl.len().over("claim") > 1))
    corrections = found.filter(repeat, kind=DENIAL)["row"]
    return found.filter(~(repeat & pl.col("claim").is_in(corrections.implode())))


def _negations(pairs: pl.DataFrame) -> pl.DataFrame:
    """Return `claim`, `row` and a `negation` such as "not perform", where a repeat negates a word of the claim.

    People negate all the time, and "no trains" may only be another way to say "trains are suspended". So a
    negation must be news: several texts make it, mostly after the claims that they resemble. A claim that
    has a negation of its own is not judged.
    """
    late = pl.col("late")
    return (
        pairs.filter(pl.col("own_negated").list.len() == 0, via="repeat")
        .select("claim", "row", "time", "claimed", word=pl.col("negated").list.set_intersection("words"))
        .explode("word")
        .drop_nulls("word")
        .with_columns(late=(pl.col("time") > pl.col("claimed")).mean().over("row", "word") >= MOSTLY)
        .filter(late, late.mean().over("claim", "word") >= MOSTLY)
        .filter(pl.col("row").n_unique().over("claim", "word") > 1)
        .group_by("claim", "row")
        .agg(negation="not " + pl.min("word"))
    )


def _repeats(claims: pl.DataFrame, marked: pl.DataFrame, texts: pl.DataFrame, total: int) -> pl.DataFrame:
    """Return `claim`, `row` and `cosine` for each marked text that resembles a claim, before or after it."""
    shared = texts.filter(pl.col("texts").is_between(2, COMMON * total), ~pl.col("word").is_in(NEGATIONS))
    weights = np.sqrt(np.log(total / shared["texts"].to_numpy())).astype(np.float32)
    stated, said = (_holds(side["words"], shared["word"]) for side in (claims, marked))
    stated_mass, said_mass = (np.sqrt(LEAST_SHARED * (side @ weights)) for side in (stated, said))
    start = marked["time"].search_sorted(claims["time"] - REPEAT_WINDOW).to_numpy()
    stop = marked["time"].search_sorted(claims["time"] + REPEAT_WINDOW, "right").to_numpy()
    found = [np.empty((2, 0), np.int64)]
    for first in range(0, claims.height, CLAIMS_AT_ONCE):
        some = slice(first, first + CLAIMS_AT_ONCE)
        near = slice(start[first], stop[some][-1])
        words = np.unique(stated[some].indices)
        common = said[near][:, words] @ (stated[some][:, words].toarray() * weights[words]).T
        text, claim = np.nonzero(common > np.outer(said_mass[near], stated_mass[some]))
        text, claim = text + near.start, claim + first
        enough = said[text].multiply(stated[claim]).sum(axis=1) >= FEWEST_SHARED_WORDS
        found.append(np.stack([claim, text])[:, enough & (start[claim] <= text) & (text < stop[claim])])
    claim, text = np.hstack(found)
    cosine = (
        LEAST_SHARED * (said[text].multiply(stated[claim]) @ weights) / (said_mass[text] * stated_mass[claim])
    )
    return pl.DataFrame(
        {"claim": claims["row"].gather(claim), "row": marked["row"].gather(text), "cosine": cosine}
    )


def _holds(words: pl.Series, vocabulary: pl.Series) -> csr_array:
    cells = (
        words.list.unique()
        .to_frame("word")
        .with_row_index("row")
        .explode("word")
        .join(vocabulary.to_frame("word").with_row_index("column"), on="word")
    )
    places = cells["row"].to_numpy(), cells["column"].to_numpy()
    return csr_array((np.ones(cells.height, np.float32), places), (len(words), len(vocabulary)))
