"""Choosing a topic count beside gensim, the precision of concept matches, and classifying new texts."""

import tempfile
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel, LdaModel
from threadpoolctl import threadpool_limits

from analytics.embedding.fasttext import word_vectors
from analytics.embedding.settings import EmbeddingSettings
from analytics.embedding.sweep import TOP_WORDS, counts_to_try, sweep
from analytics.embedding.vectors import text_vectors
from benchmarks.harness import data, publish, table, timed
from benchmarks.labelled import Slot, read_labelled, with_words
from topictide import Workspace
from topictide.core.digests import digest

SWEEP_TWEETS = 3_000
SWEPT = replace(EmbeddingSettings(), repeats=2)
HELD_OUT, TRAINING = 400, 6_000

# Model-labelled. Each sample has its seed, a fingerprint of its matches, and the places of the wrong ones.
SAMPLES = {
    "First sample, labels only": (
        0,
        "aa13083b",
        {"Name": (19, 21, 45, 76, 96), "Verb": (3, 22, 44, 77, 94), "Other sense": (17, 31, 51, 63)},
    ),
    "Fresh sample, with the checks for names and verbs": (
        2,
        "1abc6539",
        {"Name": (13, 40), "Verb": (), "Other sense": (0, 4, 27, 29, 38, 44, 52, 64, 79, 82)},
    ),
}


def vectors_of(slot: Slot, settings: EmbeddingSettings, seed: int) -> np.ndarray:
    matrices = slot.matrices
    counts = matrices.tweets.counts
    return text_vectors(
        counts, word_vectors(counts, matrices.tokens, matrices.vocabulary.to_list(), settings, seed)
    )


def gensim_sweep(texts: list[list[str]], counts: np.ndarray) -> None:
    dictionary = Dictionary(texts)
    corpus = [dictionary.doc2bow(words) for words in texts]
    for seed in range(SWEPT.repeats):
        for count in counts:
            model = LdaModel(corpus, int(count), dictionary, random_state=seed, eval_every=None)
            CoherenceModel(
                model, texts=texts, dictionary=dictionary, topn=TOP_WORDS, processes=1
            ).get_coherence()


def sweep_speed() -> list[str]:
    posts = pl.read_ndjson(data() / "news" / "spanish-news-tweets.json.gz").sample(SWEEP_TWEETS, seed=0)
    slot = Slot.of(with_words(posts.select("text", author="screen_name")))
    trained = timed(lambda: vectors_of(slot, SWEPT, 0))
    placed = trained.value.any(axis=1)
    counts, vectors = slot.matrices.tweets.counts[placed], trained.value[placed]
    tried = counts_to_try(len(vectors), SWEPT)
    sweep(counts, vectors, tried[:1], SWEPT, 0)  # Compiling is not timed.
    ours = timed(lambda: sweep(counts, vectors, tried, SWEPT, 0)).cpu
    texts = [slot.matrices.vocabulary.gather(row.indices.repeat(row.data)).to_list() for row in counts]
    theirs = timed(lambda: gensim_sweep(texts, tried)).cpu
    seconds = {
        "gensim LDA and C_V": theirs,
        "topictide": ours,
        "topictide, with FastText's training": ours + trained.cpu,
    }
    return [
        f"{SWEEP_TWEETS:,} Spanish news tweets, {len(tried)} counts from 2 to {tried[-1]}, {SWEPT.repeats} repeats, "
        f"C_V of {TOP_WORDS} words, one thread. gensim makes its default single pass for each fit. topictide sweeps "
        "k-means on the FastText vectors, which the method needs whatever the count.",
        table(
            [
                {"Sweep": name, "CPU seconds": own, "gensim ÷ this": theirs / own}
                for name, own in seconds.items()
            ]
        ),
    ]


def match_precision(folder: Path) -> list[str]:
    workspace, rows = Workspace(folder), []
    workspace.ingest(data() / "news" / "guardian-headlines.csv.gz", slot="1w", jobs=1)
    for place, (name, (seed, judged, wrong)) in enumerate(SAMPLES.items()):
        with ExitStack() as unchecked:
            for check in () if place else ("in_name", "used_as_verb"):
                unchecked.enter_context(patch(f"topictide.concepts.matching.{check}", lambda *_: False))
            found = workspace.coverage(data() / "news" / "stw.ttl.gz", sample=100, seed=seed)
        row = {"Matches": name, "In all": found["summary"]["matches"].item()}
        if (mark := digest(found["sample"].select("concept", "written", "text"))[:8]) == judged:
            errors = Counter({kind: len(places) for kind, places in wrong.items()})
            rows.append(row | {"Right, of 100": 100 - errors.total(), **errors})
        else:
            rows.append(row | {"Right, of 100": f"sample {mark} has not been judged"})
    return [
        "Random matches of the STW thesaurus in the Guardian's business headlines, model-labelled. A match is "
        "wrong if its word is part of a name, is a verb, or has another sense, as in an idiom. Each figure has a "
        "sampling error of about 3.",
        table(rows),
    ]


def classifying(folder: Path) -> list[str]:
    unrelated, rows = read_labelled("google-news")["text"].sample(HELD_OUT, seed=1).to_list(), []
    for name in ("pheme", "crisislex26"):
        posts = (
            read_labelled(name).unique("words", maintain_order=True).sample(fraction=1, shuffle=True, seed=1)
        )
        held, known = posts.head(HELD_OUT), posts.slice(HELD_OUT, TRAINING)
        workspace = Workspace(folder / name)
        workspace.ingest(known.select("id", "time", "author", "text"), slot="1mo", jobs=1)
        for method in ("walk", "nmf", "embedding"):
            workspace.analyze("main", method=method, jobs=1)
            labelled = workspace.table("assignments").join(known, left_on="tweet", right_on="id")
            majority = labelled.group_by("topic").agg(given=pl.col("label").mode().min())
            found = (
                workspace.classify(held["text"])
                .select("topic", truth=held["label"])
                .join(majority, on="topic")
            )
            rows.append(
                {
                    "Data": name,
                    "Method": method,
                    "Held-out texts placed": found.height / HELD_OUT,
                    "Of those, right": (found["truth"] == found["given"]).mean(),
                    "Other news given none": (workspace.classify(unrelated)["topic"] == "none").mean(),
                }
            )
    return [
        f"A run is made by month on up to {TRAINING:,} distinct tweets, and classifies {HELD_OUT} others. A text is "
        f"right if it has the commonest label of its topic. The other news is {HELD_OUT} titles of google-news, a few "
        "of which are about disasters too. The least confidence was chosen on other samples of these sets.",
        table(rows),
    ]


def main() -> None:
    with threadpool_limits(1), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        publish(
            "news",
            "Concepts, clusters and classifying",
            "## Choosing the number of topics",
            *sweep_speed(),
            "## Precision of concept matches",
            *match_precision(Path(scratch, "guardian")),
            "## Classifying new texts",
            *classifying(Path(scratch)),
        )


if __name__ == "__main__":
    main()
