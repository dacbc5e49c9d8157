"""Finding real bursts, and forecasting them against two plain baselines."""

import gzip
import json
from collections.abc import Iterator

import numpy as np
import polars as pl

from analytics.spread.smoothing import smooth
from benchmarks.harness import data, publish, table
from benchmarks.workspaces import bitcoin, ingested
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


def goals() -> Iterator[Counts]:
    """Yield the strongest trending word of each moment of each match."""
    for match in MATCHES:
        with ingested(data(f"events/football-{match}.csv.gz"), slot="1m") as workspace:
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
                "when": when,
                **inside,
                **scores,
            }


def summary(rows: pl.DataFrame) -> Iterator[dict]:
    for (when, group), own in rows.sort("when", descending=True, maintain_order=True).group_by(
        "when", "group", maintain_order=True
    ):
        errors = {title: f"{own[f'{name}_error'].median():.0%}" for name, title in FORECASTS.items()}
        band = own[f"{next(iter(FORECASTS))}_coverage"].mean()
        yield {"Bursts": f"{own.height} {group}", "Cut": when, **errors, "SIR's band": f"{band:.0%}"}


def main() -> None:
    with bitcoin() as workspace:
        ranked = workspace.trending()["subject"].to_list()
        known = [subject_counts(workspace, word) for word in KNOWN]
    groups = {"bitcoin": known, "football": goals(), "ILINet": seasons(), "hashtags": hashtags()}
    rows = pl.DataFrame(
        row for group, own in groups.items() for counts in own for row in forecasts(group, counts)
    )
    ranks = ", ".join(f"`{word}` at {ranked.index(word) + 1}" for word in KNOWN)
    early = rows.filter(when="before")
    publish(
        "spread_forecasts",
        "Bursts and forecasts",
        f"`trending` ranks the known bursts of bitcoin-2018: {ranks}.",
        "Each real burst is cut half way up, or a third of its width after the peak, and the rest is forecast. The "
        "stretch and window come from the whole burst. Cells are the median absolute error as a share of the later "
        "counts. The last is how much SIR's 95% band covers.",
        table(list(summary(rows))),
        f"From the {early.height} early cuts, SIR's intervals hold the peak's time in {early['peak'].mean():.0%}, its "
        f"height in {early['height'].mean():.0%}, and the final size in {early['final_size'].mean():.0%}.",
    )


if __name__ == "__main__":
    main()
