"""The user's edits to stories and lineages: names, hiding and merging.

An edit is anchored to tweets, so that it finds its place again after any analysis, and in every run.
"""

from collections.abc import Sequence
from datetime import UTC, datetime

import polars as pl

from graphstore.catalog.tables import LABELS
from graphstore.schema.edits import EDIT
from graphstore.schema.stories import LINEAGE_PART_OF, STORY
from graphstore.schema.tables import TIME
from graphstore.schema.topics import LINEAGE
from topictide.core.errors import TopictideError
from topictide.core.progress import log
from topictide.core.runs import consistent, is_story, parse_id, run_name
from topictide.core.stores import Stores
from topictide.queries.stories import story_row
from topictide.queries.topics import members
from topictide.topics.anchors import Anchor, anchor, locate
from topictide.topics.placing import recorded_edits
from topictide.topics.republishing import republish

EDITS = pl.Schema(
    {
        "edit": pl.String(),
        "kind": pl.String(),
        "text": pl.String(),
        "lineage": pl.String(),
        "placed": pl.Boolean(),
        "made": TIME,
        "story": pl.String(),
        "tweets": pl.Int64(),
    }
)
NAMED_IN_A_WARNING = 8


def label(
    workspace: Stores,
    id: str,
    text: str | None = None,
    *,
    hide: bool = False,
    unhide: bool = False,
    merge: str | None = None,
) -> pl.DataFrame:
    """Edit a story or a lineage, for which one of its topics may stand. Return all edits.

    `text` names it. `hide` leaves it out of lists and figures, but not exports, and `unhide` brings it back.
    `merge` makes it one with another of its kind, under the id that sorts first.

    >>> lineage = workspace.lineages()["lineage"][0]
    >>> workspace.label(lineage, "Refinery fire")["text"].to_list()
    ['Refinery fire']
    """
    if text is not None and not (text := " ".join(text.split())):
        raise TopictideError(f"The label is empty.\nTo take one back, run `topictide label {id} --undo`.")
    if hide and unhide:
        raise TopictideError("--hide and --unhide cancel out.\nGive one of them.")
    with workspace.writing():
        target, run = _target(workspace, id), parse_id(id)[0]
        if unhide and not _edits_of(workspace, target, "hide"):
            raise _not_hidden(workspace, target)
        if merge is not None:
            target = _merge(workspace, target, _target(workspace, merge))
        if text:
            _edit(workspace, "label", [target], text)
        if hide:
            _edit(workspace, "hide", [target])
        if unhide:
            _take_back(workspace, _edits_of(workspace, target, "hide"))
        workspace.edited(workspace)
        return edits(workspace, run=run)


def undo(workspace: Stores, id: str) -> pl.DataFrame:
    """Take back one edit, given its id, or all those of a story or lineage. Return the edits that are left.

    >>> lineage = workspace.lineages()["lineage"][0]
    >>> edits = workspace.label(lineage, hide=True)
    >>> workspace.undo(lineage).height
    0
    """
    with workspace.writing():
        run = parse_id(id)[0] if "/" in id else None
        chosen = (
            _edits_of(workspace, _target(workspace, id))
            if run
            else [id] * len(workspace.catalog.rows(LABELS, id=id))
        )
        if not chosen:
            raise TopictideError(f"There is no edit of {id}.\n`topictide label` lists the edits.")
        _take_back(workspace, chosen)
        workspace.edited(workspace)
        return edits(workspace, run=run)


@consistent
def edits(workspace: Stores, *, run: str | None = None) -> pl.DataFrame:
    """Return the edits in the order made, each with its `story` or `lineage` in a run, if it could be placed.

    `tweets` is how many it was made on. The `text` of a hiding or a merge is the label of its place.

    >>> unplaced = workspace.edits().filter(placed=False)
    """
    run = run_name(workspace, run)
    targets = dict(workspace.store.read(EDIT, run=run).iter_rows())
    named = pl.concat(
        workspace.store.read(table, run=run, columns=["id", "label"]) for table in (STORY, LINEAGE)
    )
    labels = dict(named.iter_rows())
    rows = [
        {
            "edit": edit["id"],
            "kind": edit["kind"],
            "text": edit["text"] or labels.get(targets.get(edit["id"]), ""),
            edit["anchors"][0]["level"]: targets.get(edit["id"]),
            "placed": edit["id"] in targets,
            "made": edit["made"],
            "tweets": sum(side["tweets"] for side in edit["anchors"]),
        }
        for edit in recorded_edits(workspace)
    ]
    return pl.DataFrame(rows, EDITS)


def report_unplaced(workspace: Stores, run: str) -> None:
    if (lost := edits(workspace, run=run).filter(~pl.col("placed"))).is_empty():
        return
    names = [
        f"{edit} ({f'{kind} {text}'.strip()})" for edit, kind, text in lost["edit", "kind", "text"].rows()
    ]
    more = len(names) - NAMED_IN_A_WARNING
    log.warning(
        "These edits have no place in run %s, since nothing there is mostly the same tweets: %s%s. "
        "They are kept, and `topictide label --run %s` lists them.",
        run,
        ", ".join(names[:NAMED_IN_A_WARNING]),
        f" and {more} more" if more > 0 else "",
        run,
    )


def forget_erased(workspace: Stores) -> None:
    """Take erased tweets out of the edits. One that rested mostly on them goes whole, with its text."""
    made = [(edit, [Anchor.restore(side) for side in edit["anchors"]]) for edit in recorded_edits(workspace)]
    stored = set(locate(workspace, [side for _, sides in made for side in sides])["id"])
    with workspace.catalog.transaction():
        for edit, sides in made:
            left = [side.among(stored) for side in sides]
            if all(2 * len(now.sample) > len(was.sample) for now, was in zip(left, sides, strict=True)):
                workspace.catalog.put(LABELS, [edit | {"anchors": [side.record() for side in left]}])
            else:
                workspace.catalog.remove(LABELS, [{"id": edit["id"]}])
                log.info("Removed edit %s, which was made on the erased tweets.", edit["id"])


def _target(workspace: Stores, id: str) -> str:
    return story_row(workspace, id)["story"][0] if is_story(id) else members(workspace, id)["lineage"][0]


def _not_hidden(workspace: Stores, target: str) -> TopictideError:
    parts = workspace.store.read(LINEAGE_PART_OF, run=parse_id(target)[0], where={"lineage": [target]})
    for story in parts["story"]:
        if _edits_of(workspace, story, "hide"):
            return TopictideError(f"{target} is hidden as a part of the story {story}.\nUnhide that.")
    return TopictideError(f"{target} is not hidden.\n`topictide label` lists the edits.")


def _edits_of(workspace: Stores, target: str, kind: str | None = None) -> list[str]:
    own = edits(workspace, run=parse_id(target)[0]).filter(pl.coalesce("story", "lineage") == target)
    return (own.filter(kind=kind) if kind else own)["edit"].to_list()


def _merge(workspace: Stores, one: str, other: str) -> str:
    """Return the id that the two now share."""
    if one == other:
        raise TopictideError(f"Both ids point to {one}.\nName two that differ.")
    if parse_id(one)[0] != parse_id(other)[0]:
        raise TopictideError(f"{one} and {other} belong to different runs.\nName two of one run.")
    if is_story(one) != is_story(other):
        raise TopictideError(
            f"One of {one} and {other} is a story, and one is not.\nName two stories or two lineages."
        )
    _edit(workspace, "merge", [one, other])
    return min(one, other)


def _edit(workspace: Stores, kind: str, ids: Sequence[str], text: str = "") -> None:
    catalog = workspace.catalog
    row = {
        "id": f"E{max((int(row['id'][1:]) for row in catalog.rows(LABELS)), default=0) + 1}",
        "kind": kind,
        "text": text,
        "anchors": [anchor(workspace, id).record() for id in ids],
        "made": datetime.now(UTC),
    }
    replaced = [] if kind == "merge" else _edits_of(workspace, ids[0], kind)
    with catalog.transaction():
        catalog.remove(LABELS, [{"id": edit} for edit in replaced])
        catalog.put(LABELS, [row])
    republish(workspace)


def _take_back(workspace: Stores, ids: Sequence[str]) -> None:
    merges = {edit["id"] for edit in workspace.catalog.rows(LABELS, kind="merge")}
    workspace.catalog.remove(LABELS, [{"id": id} for id in ids])
    republish(workspace, unmerging=not merges.isdisjoint(ids))
