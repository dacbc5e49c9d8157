"""Runs that are confined to topics or lineages of another run, their parent.

The parent's ids change when it is analysed again. So such a run keeps an anchor for each id, and goes to
whatever matches it then.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import polars as pl

from graphstore.catalog.tables import RUN_SLOTS, RUNS
from graphstore.schema.topics import ABOUT, PART_OF
from graphstore.store import GraphStore
from topictide.core.digests import digest
from topictide.core.errors import TopictideError
from topictide.core.runs import parse_id
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.topics.anchors import Anchor, anchor, overlaps, stored_grouping


class LostRunError(TopictideError):
    """What a run rests on is gone, so it cannot be made again."""


def topics_within(store: GraphStore, ids: Sequence[str]) -> list[str]:
    """Return the topics that some ids of one run stand for."""
    chained = store.read(PART_OF, run=parse_id(ids[0])[0], where={"lineage": ids})["topic"]
    return sorted({*chained, *(id for id in ids if not parse_id(id)[2])})


def tweets_within(store: GraphStore, ids: Sequence[str], slots: Collection[datetime]) -> pl.DataFrame:
    """Return the `slot` and id of each `tweet` of these topics and lineages in some slots."""
    topics = topics_within(store, ids)
    wanted = {parse_id(topic)[1] for topic in topics}.intersection(slots)
    run = parse_id(ids[0])[0]
    return store.read(ABOUT, run=run, slots=wanted, columns=["slot", "tweet"], where={"topic": topics})


def ancestors(workspace: Stores, settings: RunSettings) -> Iterator[str]:
    """Yield the parent, its parent, and so on."""
    while settings.parent and (rows := workspace.catalog.rows(RUNS, run=settings.parent)):
        yield settings.parent
        settings = RunSettings.restore(rows[0]["settings"])


def parent_state(workspace: Stores, settings: RunSettings) -> str:
    """Fingerprint all that decides which tweets a run is confined to."""
    slots = workspace.catalog.rows(RUN_SLOTS, run=settings.parent)
    return digest([slots, topics_within(workspace.store, settings.within)])


def parent_details(workspace: Stores, run: str, settings: RunSettings) -> dict[str, Any]:
    """Return what a run must record of its parent, if it has one."""
    if not settings.within:
        return {}
    if run in ancestors(workspace, settings):
        raise TopictideError(f"Run {run} would replace the topics that it refines.\nName another with --run.")
    anchors = [anchor(workspace, id).record() for id in settings.within]
    return {"parent": parent_state(workspace, settings), "anchors": anchors}


def is_outdated(workspace: Stores, row: dict[str, Any]) -> bool:
    """Tell whether the parent of one of the catalog's runs has changed since."""
    settings = RunSettings.restore(row["settings"])
    return bool(settings.within) and row["details"]["parent"] != parent_state(workspace, settings)


def current_settings(workspace: Stores, row: dict[str, Any]) -> RunSettings:
    """Return the settings of one of the catalog's runs, with the ids that its parent has now."""
    settings = RunSettings.restore(row["settings"])
    if not is_outdated(workspace, row):
        return settings
    homes = set()
    for id, own in zip(settings.within, map(Anchor.restore, row["details"]["anchors"]), strict=True):
        grouping = stored_grouping(workspace, parse_id(id)[0], own.level)
        (overlap,) = overlaps(workspace, [own], grouping)
        # Tweets that the parent now leaves out are not the refinement's to follow.
        if not (home := replace(overlap, tweets=overlap.shared.total()).match):
            raise LostRunError(
                f"Run {row['run']} refines {id}, whose tweets are gone or now grouped otherwise.\n"
                f"Refine a lineage of run {settings.parent} as it is now."
            )
        homes.add(home)
    return replace(settings, within=tuple(sorted(homes)))
