"""The user's edits to lineages: labels, hiding and merging.

An edit is anchored to a sample of its lineage's tweets. After any analysis it goes to the lineage that
holds them, in every run.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any

import polars as pl

from graphstore.catalog.tables import LABELS, RUNS
from graphstore.schema.tables import TIME, Table
from graphstore.schema.topics import ABOUT, BECOMES, LINEAGE, PART_OF, TOPIC
from graphstore.store import Part
from topictide.core.errors import TopictideError
from topictide.core.progress import log
from topictide.core.runs import consistent, draft_of, parse_id, run_name
from topictide.core.stores import Stores
from topictide.queries.topics import members, topic_clusters

ANCHORS = 120
ANCHOR_TOPICS = 12
LEAST_HELD = 1 / 3
"""The share of an edit's remaining tweets that a lineage must hold."""
EDITS = pl.Schema(
    {
        "edit": pl.String(),
        "kind": pl.String(),
        "text": pl.String(),
        "lineage": pl.String(),
        "placed": pl.Boolean(),
        "made": TIME,
    }
)

ReadAbout = Callable[[Collection[datetime]], pl.DataFrame]


@dataclass(frozen=True)
class Placed:
    edit: Mapping[str, Any]
    lineage: str | None


def label(
    workspace: Stores, id: str, text: str | None = None, *, hide: bool = False, merge: str | None = None
) -> pl.DataFrame:
    """Edit a lineage, given its id or one of its topics'. Return all edits.

    `text` names it. `hide` leaves it out of lists and figures, but not exports. `merge` makes it one with
    another lineage, under the id that sorts first.

    >>> lineage = workspace.lineages()["lineage"][0]
    >>> workspace.label(lineage, "Refinery fire")["text"].to_list()
    ['Refinery fire']
    """
    if text is not None and not (text := " ".join(text.split())):
        raise TopictideError(f"The label is empty.\nTo take one back, run `topictide label {id} --undo`.")
    with workspace.writing():
        # A merge may retire the lineage's id, but not its topics'.
        topic = members(workspace, id)["topic"][0]
        if merge is not None:
            _edit(workspace, "merge", [topic, merge])
        if text:
            _edit(workspace, "label", [topic], text)
        if hide:
            _edit(workspace, "hide", [topic])
        return edits(workspace, run=parse_id(id)[0])


def undo(workspace: Stores, id: str) -> pl.DataFrame:
    """Take back one edit, given its id, or all of a lineage's. Return the edits that are left.

    >>> lineage = workspace.lineages()["lineage"][0]
    >>> edits = workspace.label(lineage, hide=True)
    >>> workspace.undo(lineage).height
    0
    """
    with workspace.writing():
        run = parse_id(id)[0] if "/" in id else None
        own = {"lineage": members(workspace, id)["lineage"][0]} if run else {"edit": id}
        chosen = edits(workspace, run=run).filter(**own)
        if chosen.is_empty():
            raise TopictideError(f"There is no edit of {id}.\n`topictide label` lists the edits.")
        workspace.catalog.remove(LABELS, [{"id": edit} for edit in chosen["edit"]])
        _republish(workspace)
        return edits(workspace, run=run)


@consistent
def edits(workspace: Stores, *, run: str | None = None) -> pl.DataFrame:
    """Return the edits in the order made, each with its lineage in a run, if it could be placed.

    >>> unplaced = workspace.edits().filter(placed=False)
    """
    run, store = run_name(workspace, run), workspace.store
    found, _ = _place(workspace, _about(workspace, run), store.read(PART_OF, run=run))
    rows = [
        (own.edit["id"], own.edit["kind"], own.edit["text"], own.lineage, bool(own.lineage), own.edit["made"])
        for own in found
    ]
    return pl.DataFrame(rows, EDITS, orient="row")


def apply_edits(
    workspace: Stores, run: str, about: ReadAbout, lineages: pl.DataFrame, parts: pl.DataFrame
) -> dict[Table, pl.DataFrame]:
    """Return a run's LINEAGE and PART_OF rows as the user has edited them, and report what has no place."""
    found, merged = _place(workspace, about, parts)
    if lost := [
        f"{own.edit['id']} ({own.edit['kind']} {own.edit['text']})" for own in found if not own.lineage
    ]:
        log.warning(
            "No lineage of run %s holds the tweets of these edits: %s. They are kept for other runs.",
            run,
            ", ".join(lost),
        )
    if merged:
        parts = parts.with_columns(pl.col("lineage").replace(merged))
        lineages = _joined(lineages.with_columns(pl.col("id").replace(merged)), parts)
    names = {own.lineage: own.edit["text"] for own in found if own.lineage and own.edit["kind"] == "label"}
    hidden = [own.lineage for own in found if own.lineage and own.edit["kind"] == "hide"]
    edited = lineages.with_columns(
        label=pl.col("id").replace_strict(names, default=pl.col("label")) if names else "label",
        hidden=pl.col("id").is_in(hidden),
    )
    return {LINEAGE: LINEAGE.conform(edited), PART_OF: parts}


def _edit(workspace: Stores, kind: str, ids: Sequence[str], text: str = "") -> None:
    catalog, run = workspace.catalog, parse_id(ids[0])[0]
    lineages = [members(workspace, id)["lineage"][0] for id in ids]
    if len(set(lineages)) < len(ids):
        raise TopictideError(f"Both ids point to {lineages[0]}.\nName two lineages.")
    if parse_id(ids[-1])[0] != run:
        raise TopictideError("These lineages belong to different runs.\nName two of one run.")
    known = workspace.store.read(LINEAGE, run=run, where={"id": lineages})
    row = {
        "id": f"E{max((int(row['id'][1:]) for row in catalog.rows(LABELS)), default=0) + 1}",
        "kind": kind,
        "text": text or " + ".join(known["label"]),
        "anchors": [_anchors(workspace, run, lineage) for lineage in lineages],
        "made": datetime.now(UTC),
    }
    replaced = edits(workspace, run=run).filter(kind != "merge", kind=kind, lineage=lineages[0])
    with catalog.transaction():
        catalog.remove(LABELS, [{"id": edit} for edit in replaced["edit"]])
        catalog.put(LABELS, [row])
    _republish(workspace)


def _anchors(workspace: Stores, run: str, lineage: str) -> list[str]:
    """Take the most typical tweets of the lineage's largest topics, in proportion to their sizes."""
    topics = members(workspace, lineage).sort("tweets", "topic", descending=[True, False]).head(ANCHOR_TOPICS)
    rows = _about(workspace, run)(set(topics["slot"])).filter(
        pl.col("topic").is_in(topics["topic"].implode())
    )
    depth = (pl.col("rank") - 0.5) / pl.len().over("topic")
    return rows.sort(depth, "topic")["tweet"].head(ANCHORS).to_list()


def _about(workspace: Stores, run: str) -> ReadAbout:
    return lambda slots: workspace.store.read(ABOUT, run=run, slots=slots)


def _place(workspace: Stores, about: ReadAbout, parts: pl.DataFrame) -> tuple[list[Placed], dict[str, str]]:
    """Return each edit with its lineage, and the lineage that each merged one becomes."""
    made = sorted(workspace.catalog.rows(LABELS), key=lambda row: int(row["id"][1:]))
    if not made:
        return [], {}
    ids = pl.Series([id for edit in made for side in edit["anchors"] for id in side], dtype=pl.String)
    stored = workspace.store.locate(ids.unique())
    # One slot at a time, since the anchors may lie in hundreds of large ones.
    homes = dict.fromkeys(stored["id"], "")
    for (slot,), own in stored.partition_by("slot", as_dict=True).items():
        rows = about([slot]).filter(pl.col("tweet").is_in(own["id"].implode())).join(parts, on="topic")
        homes |= zip(rows["tweet"], rows["lineage"], strict=True)
    merged: dict[str, str] = {}

    def home(anchors: Sequence[str]) -> str | None:
        votes = Counter(merged.get(homes[id], homes[id]) for id in anchors if id in homes)
        best = max(sorted(votes.keys() - {""}), key=votes.__getitem__, default=None)
        return best if best and votes[best] >= LEAST_HELD * votes.total() else None

    for edit in made:
        if edit["kind"] == "merge" and all(sides := [home(side) or "" for side in edit["anchors"]]):
            kept, joined = sorted(sides)
            merged = {old: kept if new == joined else new for old, new in merged.items()} | {joined: kept}
    homes_of = [[home(side) for side in edit["anchors"]] for edit in made]
    return [
        Placed(edit, own[0] if all(own) else None) for edit, own in zip(made, homes_of, strict=True)
    ], merged


def _joined(lineages: pl.DataFrame, parts: pl.DataFrame) -> pl.DataFrame:
    """Make one row of the lineages that have one id. The largest gives what cannot be added up."""
    slots = parts.group_by(id="lineage").agg(slots=pl.col("topic").str.split("/").list[1].n_unique())
    added = ("tweets", "texts", "salience")
    return (
        lineages.sort("tweets", descending=True, maintain_order=True)
        .group_by("id")
        .agg(
            pl.col(added).sum(),
            pl.min("start"),
            pl.max("end"),
            pl.col("origin").get(pl.col("start").arg_min()),
            pl.col("fate").get(pl.col("end").arg_max()),
            pl.exclude(*added, "id", "start", "end", "origin", "fate", "slots").first(),
        )
        .join(slots, on="id")
    )


def _republish(workspace: Stores) -> None:
    """Write every run's lineages again. No slot is analysed, so this is quick even if a run is stale."""
    from topictide.topics.lineages import build_lineages

    store = workspace.store
    for run in (row["run"] for row in workspace.catalog.rows(RUNS)):
        read = partial(store.read, run=run)
        found = build_lineages(read(TOPIC), read(BECOMES), topic_clusters(read))
        rows = apply_edits(workspace, run, _about(workspace, run), *found)
        store.publish(draft_of(run), run, [], Part(rows, run=run))
