"""The stories of `run` with no options beside other tools, from the raw text: quality and CPU time."""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import polars as pl

from benchmarks.harness import program, publish, span, table
from benchmarks.held_out import STORIES, read_held_out
from benchmarks.labelled import agreement, read_posts
from benchmarks.peers import SWEEPS
from topictide import Workspace

TUNING = ("pheme", "crisislex26", "kawarith", "rumour-stance", "gop-debate")
OURS, UNDATED, BARE = "**`topictide run`**", "`run`, dates removed", "Bare script, by slot"
PEERS = {
    "Bare script, one fit": ("kmeans",),
    "NMF": ("nmf", "nmf-our-words"),
    "LDA": ("lda", "lda-our-words"),
    "BERTopic": ("bertopic",),
    "Times alone": ("times",),
}
"""Each with its settings, as `benchmarks.peers` names them."""


@dataclass(frozen=True, order=True)
class Score:
    ami: float
    cpu: float


def peer(tool: str, source: Path, labels: pl.Series, kept: Path) -> Score:
    """Run a peer, unless its result is kept already."""
    out = kept / f"{source.stem}.{tool}.csv"
    if not (cost := out.with_suffix(".cpu")).exists():
        ran = program(tool, source, labels.drop_nulls().n_unique(), out, module="benchmarks.peers")
        cost.write_text(str(ran.cpu))
    return Score(max(agreement(labels, found) for found in pl.read_csv(out)), float(cost.read_text()))


def stories(source: Path) -> tuple[pl.DataFrame, str, float]:
    """Return the story that `run` has `found` for each `id`, the width of its slots, and its CPU seconds."""
    ran = program("run", source, "-w", folder := source.with_suffix(""))
    with Workspace(folder) as workspace:
        return (
            workspace.table("assignments").select(id="tweet", found="story"),
            workspace.calendar.width,
            ran.cpu,
        )


def compare(
    name: str, posts: pl.DataFrame, scratch: Path, kept: Path
) -> tuple[dict[str, Score], dict[str, str]]:
    """Return each tool's score on a set, and counts that describe the set and its stories."""
    source, out = scratch / f"{name}.csv", scratch / "bare.csv"
    posts.drop("label").write_csv(source)

    def score(found: pl.DataFrame, cpu: float) -> Score:
        both = posts.select("id", "label").join(found, on="id", how="left")
        return Score(agreement(both["label"], both["found"]), cpu)

    told, width, cpu = stories(source)
    bare = program(source, width, "--out", out, module="benchmarks.bare_script")
    clusters = pl.read_csv(out, infer_schema=False).select("id", found=pl.concat_str("slot", "cluster"))
    scores = {OURS: score(told, cpu), BARE: score(clusters, bare.cpu)} | {
        title: max(peer(tool, source, posts["label"], kept) for tool in tools)
        for title, tools in PEERS.items()
        if name in STORIES or title != "BERTopic"
    }
    if name in STORIES:
        posts.drop("label").with_columns(pl.first("time")).write_csv(
            source := scratch / f"{name}-undated.csv"
        )
        undated, _, cpu = stories(source)
        scores[UNDATED] = score(undated, cpu)
    counts = {
        "Posts": f"{posts.height:,}",
        "Labels/stories": f"{posts['label'].drop_nulls().n_unique()}/{told['found'].drop_nulls().n_unique()}",
        "In no story": f"{1 - told['found'].count() / posts.height:.0%}",
    }
    print(name, counts, scores, flush=True)
    return scores, counts


def quality(scores: dict[str, dict[str, Score]], tool: str) -> dict[str, object]:
    amis = {name: own[tool].ami for name, own in scores.items()}
    return {"Tool": tool, **amis, "Mean": fmean(amis.values())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="a folder that keeps the peers' results for reuse"
    )
    kept = parser.parse_args().keep
    reused = (
        " The last five tools' results were kept from an earlier run." if kept and any(kept.iterdir()) else ""
    )
    sets = {name: read_held_out(name) for name in STORIES} | {name: read_posts(name) for name in TUNING}
    with tempfile.TemporaryDirectory() as scratch:
        program("demo", "-w", Path(scratch, "compiled"))
        found = {
            name: compare(name, posts, Path(scratch), kept or Path(scratch)) for name, posts in sets.items()
        }
    held_out, tuning = ({name: found[name][0] for name in names} for names in (STORIES, TUNING))
    rows = [
        quality(held_out, tool)
        | {"CPU ÷ ours": span((own[tool].cpu / own[OURS].cpu for own in held_out.values()), ".1f")}
        for tool in (OURS, UNDATED, BARE, *PEERS)
    ]
    counts = [
        {"Tool": title} | {name: found[name][1][title] for name in STORIES} for title in found["humaid"][1]
    ]
    publish(
        "headline",
        "Stories on held-out sets",
        "No constant was chosen on these [six sets](../performance.md#data), and the list was fixed before any score "
        "was seen. The first four are labelled by event, sanders by the company searched for, and airlines by the "
        "reason for a complaint. The posts that a tool leaves out count as one cluster.",
        table(rows + counts),
        "Each tool runs once, as a program, from the same CSV file. CPU time includes start-up and tokenising; "
        f"`run` takes {span((own[OURS].cpu for own in held_out.values()), '.0f')} s.{reused}",
        "- The bare script is tf-idf and `MiniBatchKMeans`: 50 clusters in each of our slots, or one fit on the file.\n"
        "- The last five tools are told the number of labels. Of two settings, the better on each set counts.\n"
        f"- NMF is scikit-learn's, and LDA tomotopy's with {SWEEPS:,} sweeps. They get plain words or ours.\n"
        "- BERTopic has its default English encoder, in ONNX, with outliers reassigned, and its topics merged to the "
        "count or not. Its time includes compiling UMAP, which it does at every start.\n"
        "- *Times alone* is k-means on the timestamps. In these sets the dates give much away, and news-aggregator's "
        "follow its labels exactly. Only `run` and the script by slot use them, so the second row gives every post "
        "one date.",
        "The defaults were chosen on the next five, where BERTopic was not run.",
        table([quality(tuning, tool) for tool in tuning[TUNING[0]]]),
    )


if __name__ == "__main__":
    main()
