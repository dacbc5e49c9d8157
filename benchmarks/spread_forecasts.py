"""Finding real bursts, and forecasting them against two plain baselines.

An argument names a workspace that already holds the bitcoin tweets, which saves ingesting them.
"""

import gzip
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from analytics.spread.smoothing import smooth
from benchmarks.harness import data, publish, table, timed
from topictide import Workspace
from topictide.studies.spread.counts import Counts
from topictide.studies.spread.fitting import fit_counts
from topictide.studies.spread.results import FORECASTS
from topictide.studies.spread.selection import select_burst
from topictide.studies.spread.settings import SpreadSettings
from topictide.studies.spread.subjects import subject_counts

KNOWN = ("upbit", "consensus2018", "pizza")
MATCHES = ("leiars", "atletifcb", "swabou")
LEAST_POSTS = 150
SEASON = 33
"""Weeks, from week 40."""


def goals(folder: Path) -> Iterator[Counts]:
    """Yield the strongest trending word of each moment of each match."""
    for match in MATCHES:
        with Workspace(folder / match) as workspace:
            workspace.ingest(data() / "events" / f"football-{match}.csv.gz", slot="1m", jobs=1)
            moments: list = []
            for burst in (
                workspace.trending(limit=5).filter(pl.col("tweets") >= LEAST_POSTS).iter_rows(named=True)
            ):
                if all(abs((burst["peak"] - other).total_seconds()) > 180 for other in moments):
                    moments.append(burst["peak"])
                    yield subject_counts(workspace, burst["subject"])


def seasons() -> Iterator[Counts]:
    rows = pl.read_csv(data() / "series" / "ilinet.csv.gz", infer_schema_length=None)
    weeks = rows.group_by("YEAR", "WEEK").agg(pl.sum("ILITOTAL")).sort("YEAR", "WEEK").with_row_index()
    for start, year in weeks.filter(WEEK=40).select("index", "YEAR").iter_rows():
        if len(values := weeks["ILITOTAL"].slice(start, SEASON).to_numpy().astype(float)) == SEASON:
            yield Counts(
                subject="", label=str(year), kind="series", values=values, origin=0, step=1, dated=False
            )


def hashtags() -> Iterator[Counts]:
    """Yield the hashtags whose main burst is large, and holds most of their posts."""
    with gzip.open(data() / "series" / "hashtag-times.json.gz") as file:
        tags = json.load(file)
    length = max(max(posts["x"]) for posts in tags.values()) + 1
    for tag, posts in tags.items():
        if (total := sum(posts["y"])) >= LEAST_POSTS:
            values = np.bincount(posts["x"], posts["y"], length)
            counts = Counts(subject=tag, label=tag, kind="word", values=values, origin=0, step=1)
            selection = select_burst(counts, SpreadSettings())
            inside = np.nansum(selection.counts.values[selection.burst.start : selection.burst.stop])
            if inside >= max(LEAST_POSTS, 0.6 * total):
                yield counts


def forecasts(group: str, counts: Counts) -> Iterator[dict]:
    whole = fit_counts(counts, SpreadSettings())
    level = smooth(whole.curves["count"].to_numpy(), 1)
    high, peak = level >= (level.min() + level.max()) / 2, int(level.argmax())
    cuts = {"before": min(int(high.argmax()) + 1, peak), "after": peak + 1 + max(int(high.sum()) // 3, 2)}
    for when, cut in cuts.items():
        if 3 <= cut <= len(level) - 3:
            row = fit_counts(counts, whole.trained_until(whole.curves["time"][cut])).row
            inside = {
                name: row[f"{name}_low"] <= row[f"observed_{name}"] <= row[f"{name}_high"]
                for name in ("peak", "height", "final_size")
            }
            scores = {key: value for key, value in row.items() if key.endswith(("_error", "_coverage"))}
            yield {
                "group": group,
                "label": counts.label,
                "verdict": whole.row["verdict"],
                "when": when,
                **inside,
                **scores,
            }


def summary(rows: pl.DataFrame) -> list[dict]:
    found = []
    for (group,), own in rows.group_by("group", maintain_order=True):
        errors = own.select(f"{name}_error" for name in FORECASTS).to_numpy()
        scores = {
            title: f"{own[f'{name}_error'].median():.0%} / {own[f'{name}_coverage'].mean():.0%}"
            for name, title in FORECASTS.items()
        }
        inside = {
            f"{name.replace('_', ' ')} covered": int(own[name].sum())
            for name in ("peak", "height", "final_size")
        }
        found.append(
            {
                "Bursts": group,
                "n": own.height,
                **scores,
                "SIR best": int((errors.argmin(1) == 0).sum()),
                **inside,
            }
        )
    return found


def main() -> None:
    with (
        TemporaryDirectory() as scratch,
        Workspace(sys.argv[1] if sys.argv[1:] else Path(scratch, "bitcoin")) as bitcoin,
    ):
        if not bitcoin.exists:
            bitcoin.ingest(data() / "events" / "bitcoin-2018.csv.zst")
        tweets = sum(bitcoin.slot_sizes().values())
        search = min((timed(bitcoin.trending) for _ in range(3)), key=lambda run: run.cpu)
        groups = {
            "bitcoin-2018": [subject_counts(bitcoin, word) for word in KNOWN],
            "Football": list(goals(Path(scratch))),
            "ILINet seasons": list(seasons()),
            "hashtag-times": list(hashtags()),
        }
    found = search.value.with_row_index("rank", 1).filter(pl.col("subject").is_in(KNOWN))
    found = found.select(
        "rank", "subject", pl.col("start", "peak", "end").dt.to_string("%d %b %H:%M"), "tweets"
    )
    rows = pl.DataFrame(
        row for group, own in groups.items() for counts in own for row in forecasts(group, counts)
    )
    verdicts = rows.unique(["group", "label"], maintain_order=True).group_by(
        "group", "verdict", maintain_order=True
    )
    publish(
        "spread_forecasts",
        "Finding and forecasting real bursts",
        "## Trending",
        f"`trending` takes {search.cpu:.1f} s of CPU on the {tweets:,} tweets of `bitcoin-2018`, the best of three "
        "calls. It lists the three known bursts (2018, UTC):",
        table(found.to_dicts()),
        "## Forecasts",
        "The bursts are those three; the strongest trending word of each moment of three football matches; the "
        f"national total of ILINet for {SEASON} weeks from each week 40; and the hashtags of `hashtag-times` whose "
        f"main burst has {LEAST_POSTS} posts and most of the tag's. All are fitted with the defaults. The stretch "
        "and the window come from the whole burst and are the same for all three forecasts. A burst is left out "
        "of a table where its cut leaves fewer than three windows on either side.",
        "A cell is the median error / the mean coverage of the 95% band. Error is the sum of absolute errors as "
        "a share of the later counts. The baselines are described in [the methods](../methods/spread.md#forecasts). "
        "The last four columns count bursts: those where SIR has the least error, and those whose observed peak "
        "time, peak height and final size lie in SIR's intervals.",
        "### Trained until the counts are half way up",
        table(summary(rows.filter(when="before"))),
        "### Trained until a third of the burst's width after the peak",
        table(summary(rows.filter(when="after"))),
        "### Verdicts on the whole bursts",
        table(verdicts.agg(pl.col("label").str.join(", ").alias("bursts")).to_dicts()),
    )


if __name__ == "__main__":
    main()
