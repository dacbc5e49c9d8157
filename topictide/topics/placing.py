"""Applying the user's edits to what a run found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import polars as pl

from graphstore.catalog.tables import LABELS
from graphstore.schema.edits import EDIT
from graphstore.schema.tables import Table
from graphstore.schema.topics import LINEAGE, PART_OF
from topictide.core.stores import Stores
from topictide.topics.anchors import Anchor, Grouping, Level, Overlap, ReadAbout, overlaps, topic_grouping

Rows = dict[Table, pl.DataFrame]


@dataclass(frozen=True)
class Placement:
    """What the edits do to one run's stories, or to its lineages."""

    merges: Mapping[str, str] = field(default_factory=dict)
    """The id that each merged one takes. The other fields have the ids after merging."""
    names: Mapping[str, str] = field(default_factory=dict)
    hidden: frozenset[str] = frozenset()
    targets: Mapping[str, str] = field(default_factory=dict)
    """Where each edit landed. One that is missing here has no place."""

    def applied(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Set the `label` and `hidden` of rows with an `id`, once they are merged."""
        id = pl.col("id")
        named = id.replace_strict(self.names, default=pl.col("label")) if self.names else "label"
        return rows.with_columns(label=named, hidden=id.is_in(list(self.hidden)))

    @property
    def rows(self) -> pl.DataFrame:
        return EDIT.conform(pl.DataFrame(list(self.targets.items()), EDIT.columns, orient="row"))


def recorded_edits(workspace: Stores) -> list[dict[str, Any]]:
    """Return the catalog's edits in the order made."""
    return sorted(workspace.catalog.rows(LABELS), key=lambda edit: int(edit["id"][1:]))


def place(workspace: Stores, level: Level, grouping: Grouping) -> Placement:
    """Match the edits of one level, in the order made, to groups that no edit has changed."""
    edits = [edit for edit in recorded_edits(workspace) if edit["anchors"][0]["level"] == level]
    if not edits:
        return Placement()
    anchors = [Anchor.restore(side) for edit in edits for side in edit["anchors"]]
    found = iter(overlaps(workspace, anchors, grouping))
    merges: dict[str, str] = {}
    targets: dict[str, str] = {}
    for edit in edits:
        if groups := _matches([side.merged(merges) for side in islice(found, len(edit["anchors"]))]):
            kept, *joined = sorted(groups)
            merges = {old: kept if new in joined else new for old, new in merges.items()}
            merges |= dict.fromkeys(joined, kept)
            targets[edit["id"]] = kept
    targets = {edit: merges.get(group, group) for edit, group in targets.items()}
    placed = [(targets[edit["id"]], edit) for edit in edits if edit["id"] in targets]
    names = {group: edit["text"] for group, edit in placed if edit["kind"] == "label"}
    return Placement(
        merges, names, frozenset(group for group, edit in placed if edit["kind"] == "hide"), targets
    )


def _matches(sides: list[Overlap]) -> set[str]:
    """Return the groups that an edit's sides match, or none unless all do."""
    if all(side.match for side in sides):
        return {side.match for side in sides if side.match}
    # The run may have found the two sides of a merge as one.
    whole = sum(sides[1:], sides[0]).match
    return {whole} if whole and all(side.holder == whole for side in sides) else set()


def edited_lineages(
    workspace: Stores,
    read_about: ReadAbout,
    topics: pl.DataFrame,
    lineages: pl.DataFrame,
    parts: pl.DataFrame,
) -> dict[Table, pl.DataFrame]:
    """Return a run's LINEAGE and PART_OF rows as the user has edited them, and their EDIT rows."""
    grouping = topic_grouping(workspace, read_about, topics, parts.select("topic", group="lineage"))
    placement = place(workspace, "lineage", grouping)
    if placement.merges:
        parts = parts.with_columns(pl.col("lineage").replace(placement.merges))
        lineages = _joined(lineages.with_columns(pl.col("id").replace(placement.merges)), parts)
    return {LINEAGE: LINEAGE.conform(placement.applied(lineages)), PART_OF: parts, EDIT: placement.rows}


def hidden_with_stories(lineages: pl.DataFrame, stories: pl.DataFrame, parts: pl.DataFrame) -> pl.DataFrame:
    """Also hide the lineages of hidden stories, given LINEAGE, STORY and LINEAGE_PART_OF rows."""
    inside = parts.join(stories.filter("hidden"), left_on="story", right_on="id", how="semi")["lineage"]
    return lineages.with_columns(pl.col("hidden") | pl.col("id").is_in(inside.implode()))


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
