"""The migration of format 1's anchors, which were bare lists of tweets that stood for whatever held a third."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from graphstore.catalog.tables import LABELS, RUNS
from graphstore.schema.topics import ABOUT, PART_OF, TOPIC
from topictide.core.runs import parse_id
from topictide.core.stores import Stores
from topictide.topics.anchors import (
    Anchor,
    Level,
    analysed_span,
    level_of,
    overlaps,
    stored_about,
    topic_grouping,
)
from topictide.topics.placing import recorded_edits
from topictide.topics.republishing import found_lineages


@dataclass
class _Groups:
    """The `group` of each `topic` of a run."""

    workspace: Stores
    run: str
    level: Level
    groups: pl.DataFrame
    topics: pl.DataFrame = field(init=False)

    def __post_init__(self) -> None:
        self.topics = self.workspace.store.read(TOPIC, run=self.run, columns=["slot", "id", "tweets"])

    def home(self, tweets: Sequence[str]) -> tuple[float, str | None]:
        """Return the share of some tweets in the group that holds a third or more, and that group."""
        grouping = topic_grouping(
            self.workspace, stored_about(self.workspace, self.run), self.topics, self.groups
        )
        (overlap,) = overlaps(self.workspace, [self.anchor(tweets, None)], grouping)
        group, count = min(overlap.shared.items(), key=lambda pair: (-pair[1], pair[0]), default=(None, 0))
        return (count / overlap.tweets, group) if group and 3 * count >= overlap.tweets else (0, None)

    def anchor(self, tweets: Sequence[str], group: str | None) -> Anchor:
        """Anchor to a group, or without one to those of the tweets that have not been erased."""
        store = self.workspace.store
        if group:
            topics = self.groups.filter(group=group)["topic"].to_list()
            slots = {parse_id(topic)[1] for topic in topics}
            ids = store.read(ABOUT, run=self.run, slots=slots, where={"topic": topics})["tweet"]
        else:
            ids = store.locate(pl.Series(tweets, dtype=pl.String))["id"]
        return Anchor.of(self.level, ids.to_list(), analysed_span(self.workspace, self.run))

    def merge(self, sides: Sequence[Sequence[str]]) -> None:
        if all(homes := [self.home(side)[1] or "" for side in sides]):
            self.groups = self.groups.with_columns(pl.col("group").replace(max(homes), min(homes)))


def upgrade_anchors(workspace: Stores) -> None:
    """Anchor each edit and refinement to what it stands on now. Doing so again changes nothing."""
    catalog = workspace.catalog
    edits = [edit for edit in recorded_edits(workspace) if not isinstance(edit["anchors"][0], Mapping)]
    runs = catalog.rows(RUNS)
    upgraded = _edits(workspace, edits, runs) if edits and workspace.slot_sizes() else []
    refinements = [
        row
        | {"details": row["details"] | {"anchors": _refinement(workspace, row["settings"]["within"], old)}}
        for row in runs
        if (old := row["details"].get("anchors")) and not isinstance(old[0], Mapping)
    ]
    with catalog.transaction():
        catalog.remove(LABELS, [{"id": edit["id"]} for edit in edits])
        catalog.put(LABELS, upgraded)
        catalog.put(RUNS, refinements)


def _edits(workspace: Stores, edits: list[dict], runs: list[dict]) -> list[dict]:
    """An edit does not say in which run it was made, so it takes the one that fits it best."""
    candidates = [
        _Groups(
            workspace,
            row["run"],
            "lineage",
            found_lineages(workspace, row["run"])[1].rename({"lineage": "group"}),
        )
        for row in sorted(runs, key=lambda row: bool(row["settings"]["within"]))
    ]
    upgraded = []
    for edit in edits:
        sides = edit["anchors"]
        fits = [(run, [run.home(side) for side in sides]) for run in candidates]
        run, homes = max(fits, key=lambda fit: min(share for share, _ in fit[1]))
        anchors = [run.anchor(side, group) for side, (_, group) in zip(sides, homes, strict=True)]
        if all(own.sample for own in anchors):
            # The text of other kinds was the lineage's own words, which erasing did not reach.
            text = edit["text"] if edit["kind"] == "label" else ""
            upgraded.append(edit | {"text": text, "anchors": [own.record() for own in anchors]})
        for each in candidates if edit["kind"] == "merge" else ():
            each.merge(sides)
    return upgraded


def _refinement(workspace: Stores, ids: Sequence[str], old: Sequence[Sequence[str]]) -> list[dict]:
    parent, anchors = parse_id(ids[0])[0], []
    parts = workspace.store.read(PART_OF, run=parent)
    for level, tweets in zip(map(level_of, ids), old, strict=True):
        groups = _Groups(workspace, parent, level, parts.select("topic", group=level))
        anchors.append(groups.anchor(tweets, groups.home(tweets)[1]).record())
    return anchors
