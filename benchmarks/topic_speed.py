"""The time to find one slot's topics, against the paper's LDA."""

from statistics import median

import polars as pl

from benchmarks.harness import data, publish, table, timed
from benchmarks.labelled import Slot, read_labelled, with_words

LARGE = 170_000
REPEATS = 3


def measure(name: str, posts: pl.DataFrame, peer: bool = True) -> dict[str, object]:
    slot = Slot.of(posts)
    tweets = slot.matrices.tweets
    ours = median(timed(slot.find).cpu for _ in range(REPEATS))
    row: dict[str, object] = {
        "Slot": name,
        "Tweets": len(tweets.text),
        "Distinct texts": tweets.counts.shape[0],
    }
    row["walk (ms)"] = 1000 * ours
    if peer:
        theirs = timed(lambda: slot.find(method="lda")).cpu
        row |= {"LDA (ms)": 1000 * theirs, "LDA ÷ walk": theirs / ours}
    return row


def main() -> None:
    crises = read_labelled("crisislex26")
    bitcoin = pl.read_csv(data() / "events" / "bitcoin-2018.csv.zst", infer_schema=False).select(
        text="Text", author="UserName"
    )
    unrepeated = with_words(bitcoin.unique("text", keep="first", maintain_order=True).head(2 * LARGE))
    unrepeated = unrepeated.filter(pl.col("words").list.join(" ").is_first_distinct()).head(LARGE)

    Slot.of(bitcoin.head(5_000).pipe(with_words)).find()
    rows = [
        *(measure("crisislex26, a sample", crises.sample(size, seed=0)) for size in (10, 100, 1000)),
        measure("crisislex26", crises),
        measure("bitcoin-2018, the first rows", with_words(bitcoin.head(LARGE))),
        measure("bitcoin-2018, with no copies", unrepeated, peer=False),
    ]
    publish(
        "topic_speed",
        "Speed of finding topics",
        "CPU time from a slot's word counts to each tweet's topic, on one thread. The walk has its default "
        f"settings; its time is the median of {REPEATS} runs, with its kernels already compiled. LDA is "
        "tomotopy with 80 topics and 1,000 sweeps, on the same words.",
        "LDA is given only the distinct texts, as the walk is, so it does not pay for retweets. The last row "
        "is the walk's worst case, a slot in which every text differs; LDA is not run on it.",
        table(rows),
        "[Quality of topics](quality.md) scores both methods with these settings.",
    )


if __name__ == "__main__":
    main()
