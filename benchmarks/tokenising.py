"""Tokenising speed, beside the loops that people write with the same libraries."""

import bz2
import json
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import polars as pl

from benchmarks.harness import data, publish, table, timed
from topictide.words import tokenise

REPEATS = 3
COLUMNS = ("Whole set", "Second half", "Detecting languages")
SLOT_TWEETS = 2500
NOISE = re.compile(r"https?://\S+|@\w+")


def japanese(folder: Path) -> pl.Series:
    files = (bz2.decompress(path.read_bytes()) for path in sorted(folder.glob("events/stream-2013-*")))
    posts = (json.loads(line) for file in files for line in file.splitlines() if line.strip())
    stream = [post["text"] for post in posts if post.get("lang") == "ja"]
    return pl.concat([pl.Series(stream), column(folder / "formats/twint-ja.csv.gz", "tweet")])


def column(path: Path, name: str) -> pl.Series:
    return pl.read_csv(path, columns=[name], infer_schema=False, n_rows=170_000)[name].drop_nulls()


SETS: dict[str, tuple[str, Callable[[Path], pl.Series]]] = {
    "Japanese": ("ja", japanese),
    "bitcoin-2018, 170,000": (
        "en",
        lambda folder: column(folder / "events/bitcoin-2018.csv.zst", "Text"),
    ),
    "gop-debate": ("en", lambda folder: column(folder / "labelled/gop-debate.csv.gz", "text")),
    "spanish-news-tweets": (
        "es",
        lambda folder: pl.read_ndjson(folder / "news/spanish-news-tweets.json.gz")["text"],
    ),
}


def fugashi_loop(texts: list[str]) -> list[list[str]]:
    import fugashi

    tagger = fugashi.Tagger()
    kept = {"名詞", "動詞", "形容詞", "形状詞"}
    return [
        [
            word.feature.orthBase or word.surface
            for word in tagger(NOISE.sub(" ", text))
            if word.feature.pos1 in kept
        ]
        for text in texts
    ]


def simplemma_loop(texts: list[str], lang: str) -> list[list[str]]:
    import simplemma

    from topictide.words.function_words import FUNCTION_WORDS

    word, stop = re.compile(r"\w\w+"), FUNCTION_WORDS[lang]
    return [
        [simplemma.lemmatize(w, lang) for w in word.findall(NOISE.sub(" ", text).lower()) if w not in stop]
        for text in texts
    ]


def measure(name: str, way: str) -> list[float]:
    """Tweets per CPU second over the whole set, and over its second half alone. Needs a fresh process."""
    lang, read = SETS[name]

    def work(texts: pl.Series) -> object:
        if way == "loop":
            return fugashi_loop(texts.to_list()) if lang == "ja" else simplemma_loop(texts.to_list(), lang)
        stated = pl.repeat(lang if way == "stated" else None, len(texts), dtype=pl.String, eager=True)
        return tokenise(texts, stated, slots=pl.int_range(len(texts), eager=True) // SLOT_TWEETS)

    texts = read(data())
    half = len(texts) // 2
    first, second = timed(lambda: work(texts[:half])).cpu, timed(lambda: work(texts[half:])).cpu
    return [len(texts) / (first + second), (len(texts) - half) / second]


def best_speed(name: str, way: str) -> list[float]:
    command = [sys.executable, "-m", "benchmarks.tokenising", name, way]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(REPEATS)]
    return [max(speeds) for speeds in zip(*runs, strict=True)]


def main() -> None:
    rows = []
    for name in SETS:
        loop, stated, detected = (best_speed(name, way) for way in ("loop", "stated", "detected"))
        ratios = stated[0] / loop[0], stated[1] / loop[1], detected[0] / loop[0]
        rows.append({"Set": name} | {key: f"{own:.1f}×" for key, own in zip(COLUMNS, ratios, strict=True)})
    publish(
        "tokenising",
        "Tokenising",
        "Speed by CPU time against a plain loop over fugashi or simplemma, which is told the language. The whole set "
        "includes loading dictionaries.",
        table(rows),
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        print(measure(*sys.argv[1:]))
    else:
        main()
