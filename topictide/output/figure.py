"""`figure`: the explorer's figures, for notebooks and files."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from topictide.core.errors import TopictideError
from topictide.core.results import Figure
from topictide.core.runs import ID, consistent, is_story
from topictide.core.stores import Stores
from topictide.explorer import Visit
from topictide.figures.saving import deliver
from topictide.figures.theme import WIDTH

if TYPE_CHECKING:
    pass


@consistent
def figure(
    workspace: Stores,
    of: str | Sequence[str] | None = None,
    *,
    run: str | None = None,
    since: str | datetime | None = None,
    until: str | datetime | None = None,
    limit: int | None = None,
    width: int = WIDTH,
    path: str | Path | None = None,
) -> Figure:
    """Return an Altair chart, and save it too if a `path` is given.

    It is the river of the `limit` main stories between `since` and `until`, or `of` one story's id or a list of them.
    `of` may also be a lineage's id (its river), a topic's id (its word graph) or a word (its life cycle).

    >>> two = workspace.figure(workspace.stories()["story"][:2].to_list())
    >>> river = workspace.figure(limit=10, path="river.svg")
    """
    from topictide.explorer.views import lineage, overview, topic, word

    stories = ([of] if is_story(of) else []) if isinstance(of, str) else list(() if of is None else of)
    if not isinstance(of, str | None):
        if not (stories and all(map(is_story, stories))):
            raise TopictideError("A list must hold the ids of stories.\n`stories()` gives them.")
        of = stories[0]
    given = {
        "id": of,
        "word": of,
        "stories": ",".join(stories),
        "run": run,
        "since": since,
        "until": until,
        "limit": limit,
    }
    visit = Visit(
        workspace, parameters={name: str(value) for name, value in given.items() if value}, report=True
    )
    if of is None or stories:
        page, name = overview.overview(visit), "river"
    elif named := ID.fullmatch(of):
        page, name = (
            (lineage.lineage(visit), "river") if named["lineage"] else (topic.topic(visit), "word-graph")
        )
    else:
        page, name = word.word(visit), "life-cycle"
    panel = next((panel for panel in page.panels if panel.id == name), page.panels[0])
    if panel.chart is None or panel.is_empty:
        raise TopictideError(panel.empty)
    return deliver(panel.chart(width), path, width)
