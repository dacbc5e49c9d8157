"""How well topics match people's labels in Arabic and Chinese, with topictide's words and with plain ones."""

from statistics import fmean

import polars as pl
from icu4py.breakers import WordBreaker

from benchmarks.harness import publish, table
from benchmarks.labelled import Slot, read_labelled
from topictide.words.cleaning import clean

SETS = {"kawarith": ("Arabic", "label"), "weibo-quake-2013": ("Chinese", "story")}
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


def main() -> None:
    rows = []
    for name, (language, label) in SETS.items():
        posts = read_labelled(name).with_columns(label=label)
        plain = posts.with_columns(words=plain_words(posts["text"]))
        rows.append(
            {"Data": name, "Language": language, "ICU's words": mean_ami(plain), "topictide": mean_ami(posts)}
        )
    publish(
        "languages",
        "Words in other languages",
        f"AMI of the default method's topics with each set as one slot, the mean of {SEEDS} seeds. The plain words "
        "are those of ICU's word breaker, without links. kawarith's labels are its 7 crises, and the Weibo labels "
        "are the 265 source posts. The rules for both languages were chosen on these sets. kawarith's tweets are rich "
        "in hashtags that name their crisis, so expect a smaller gain elsewhere.",
        table(rows),
    )


if __name__ == "__main__":
    main()
