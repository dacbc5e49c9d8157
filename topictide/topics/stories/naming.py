"""Each story's label and headline, from a sample of its tweets."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import polars as pl

from analytics.numbering import factorize
from topictide.topics.rivals.cues import denies
from topictide.topics.stories.phrases import Sample, ranked_phrases
from topictide.topics.wordings import word_hash
from topictide.words import Lexicon, tokenise
from topictide.words.cleaning import clean

MAIN, MAIN_SAMPLE, SAMPLE = 60, 150, 10
"""The first MAIN stories are named from a larger sample than the rest."""
OPENING = 300
"""Only so many characters of a long text are read."""
CHOICES = 12
"""A story whose best phrases are all taken by others is named by its words."""


def name_stories(
    stories: pl.DataFrame,
    values: Sequence[Mapping[str, float]],
    told: pl.DataFrame,
    texts: pl.DataFrame,
    lexicon: Lexicon,
    taken: Mapping[str, int],
) -> pl.DataFrame:
    """Return the `phrase` and `headline` of each `story`, given its `kind` and its words' `values`, main ones first.

    `told` has each tweet's `story`, `id`, `writer`, `wording`, `follows`, `fit`, and its `text` as a row of `texts`.
    `taken` holds the phrases that stories have already, in lower case, each with its story.
    """
    sampled = _sampled(told, stories["story"].to_numpy())
    read = texts[sampled["text"]]
    sampled = sampled.with_columns(clean(read["written"].fill_null(""))["text"].str.head(OPENING))
    words = pl.DataFrame({"word": sorted({word for own in values for word in own})}, {"word": pl.String})
    denials = set(words.filter(denies(pl.col("word")))["word"])
    lists = sampled.group_by("place").agg("text").sort("place")["text"].to_list()
    samples = [Sample(*own) for own in zip(lists, values, stories["kind"] == "event", strict=True)]
    ranked = ranked_phrases(samples, partial(_forms, read, lexicon), denials, CHOICES)
    names, owners = [], dict(taken)
    for story, choices in zip(stories["story"], ranked, strict=True):
        names.append(
            next((name for name in choices if owners.get(name.lower(), story) == story), choices[-1])
        )
        owners[names[-1].lower()] = story
    phrases = pl.Series("phrase", names, pl.String)
    return pl.DataFrame([phrases, _headlines(sampled, phrases)])


def _sampled(told: pl.DataFrame, stories: np.ndarray) -> pl.DataFrame:
    """Draw distinct texts at random, but those that follow no tweet, and each author's first, before others."""
    story, wording = told["story"].to_numpy(), told["wording"].to_numpy()
    rows = factorize(story, wording).first
    rows = rows[wording[rows].argsort()]
    places = np.zeros(stories.max() + 1, np.int64)
    places[stories] = np.arange(len(stories))
    place, writer = places[story[rows]], told["writer"].to_numpy()[rows]
    again = writer != 0
    again[factorize(place, writer).first] = False
    # One sort orders the texts by all three keys, and then by their places in `rows`.
    keys = (4 * place + 2 * again + (told["follows"].to_numpy()[rows] >= 0)) * len(rows) + np.arange(
        len(rows)
    )
    order = np.sort(keys) % len(rows)
    place, sizes = place[order], np.bincount(place)
    drawn = np.arange(len(rows)) - (sizes.cumsum() - sizes)[place] < np.where(
        place < MAIN, MAIN_SAMPLE, SAMPLE
    )
    return told.select("id", "text", "fit")[rows[order[drawn]]].with_columns(place=place[drawn])


def _forms(texts: pl.DataFrame, lexicon: Lexicon, used: pl.DataFrame) -> dict[str, str]:
    """Return the stored word of each spelling that some texts have `used`, where the two differ."""
    stored = texts["words"].explode().value_counts(name="stored")
    used = used.with_columns(words=word_hash(pl.col("spelled"))).join(stored, on="words", how="left")
    # A spelling that is stored as often as it is written is its own word.
    spelled = used.filter(pl.col("count") > pl.col("stored").fill_null(0))["spelled"].sort()
    langs = texts["lang"].drop_nulls().value_counts().sort("count", "lang")["lang"]
    lang = pl.repeat(langs[-1] if len(langs) else None, len(spelled), dtype=pl.String, eager=True)
    words = tokenise(spelled, lang, lexicon)["words"].list.last()
    return {form: word for form, word in zip(spelled, words, strict=True) if word and word != form}


def _headlines(sampled: pl.DataFrame, phrases: pl.Series) -> pl.Series:
    """A list of hashtags holds many key words, so a text with the phrase, and a short one, goes first."""
    text, names = pl.col("text"), phrases.str.to_lowercase().gather(sampled["place"])
    holds = [name in own for name, own in zip(names, sampled["text"].str.to_lowercase(), strict=True)]
    brief = pl.col("fit") / (text.str.len_chars() + OPENING / 2) / (1 + text.str.count_matches("#") / 4)
    ranked = sampled.sort("place", ~pl.Series(holds), -brief, maintain_order=True)
    return ranked.filter(pl.col("place").is_first_distinct())["id"].alias("headline")
