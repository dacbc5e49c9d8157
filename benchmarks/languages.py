"""How well topics match people's labels in Arabic and Chinese, with topictide's words and with plain ones."""

from statistics import fmean

import polars as pl
from icu4py.breakers import WordBreaker

from benchmarks.harness import publish
from benchmarks.labelled import Slot, read_labelled
from topictide.words.cleaning import clean

SETS = {"kawarith": "label", "weibo-quake-2013": "story"}
"""The column that holds each set's labels."""
SEEDS = 5


def plain_words(texts: pl.Series) -> pl.Series:
    cleaned = clean(texts.fill_null(""))["text"].str.to_lowercase()
    cut = {
        text: [w for w in WordBreaker(text, "und") if len(w) > 1 and w[0].isalpha()] for text in set(cleaned)
    }
    return pl.Series([cut[text] for text in cleaned], dtype=pl.List(pl.String))


def mean_ami(posts: pl.DataFrame) -> float:
    slot = Slot.of(posts)
    return fmean(slot.ami(slot.find(seed=seed)) for seed in range(SEEDS))


def compare(name: str, label: str) -> str:
    posts = read_labelled(name).with_columns(label=label)
    plain = posts.with_columns(words=plain_words(posts["text"]))
    return f"{mean_ami(posts):.2f} against {mean_ami(plain):.2f} on {name}"


def main() -> None:
    publish(
        "languages",
        "Arabic and Chinese",
        f"AMI of topics over {SEEDS} seeds, with topictide's words against those of ICU's word breaker: "
        f"{', and '.join(compare(*each) for each in SETS.items())}. The rules were chosen on these sets, and "
        "kawarith is rich in hashtags that name its crises.",
    )


if __name__ == "__main__":
    main()
