"""`refine`: an analysis inside some topics or lineages, and the tree that such runs make."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any, Unpack

import polars as pl

from graphstore.catalog.tables import RUNS
from graphstore.schema.topics import LINEAGE, TOPIC
from topictide.core.errors import TopictideError
from topictide.core.options import AnalyzeOptions
from topictide.core.runs import check_run_name, consistent, find_run, parse_id
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.core.workers import Workers
from topictide.queries.topics import members
from topictide.topics.analyze import Analysed, update_run
from topictide.topics.choosing import new_settings
from topictide.topics.parents import is_outdated

TREE: dict[str, Any] = {
    "run": pl.String,
    "depth": pl.Int64,
    "parent": pl.String,
    "within": pl.List(pl.String),
    "label": pl.String,
    "method": pl.String,
    "tweets": pl.Int64,
    "lineages": pl.Int64,
    "outdated": pl.Boolean,
}


def refine(
    workspace: Stores,
    *ids: str,
    run: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Unpack[AnalyzeOptions],
) -> Analysed:
    """Analyse only the tweets of some topics or lineages of one run, as a run of its own.

    It has its parent's settings, apart from the number of topics and any that are given. The first refinement
    of run `main` is called `main.1`, unless `run` names it. It never becomes the default run.

    >>> lineage = workspace.lineages()["lineage"][0]
    >>> workspace.refine(lineage).run
    'main.1'
    """
    if not ids:
        raise TopictideError("There is nothing to refine.\nName a lineage; `topictide lineages` lists them.")
    with workspace.writing():
        for id in ids:
            members(workspace, id)
        parent = RunSettings.restore(find_run(workspace, parse_id(ids[0])[0])["settings"])
        base = replace(parent.for_method(settings.get("method")), topics=None, level=0, stability=0)
        chosen = new_settings(workspace, {**settings, "within": ids}, base)
        name = check_run_name(run or _name(workspace, chosen))
        return update_run(workspace, name, chosen, Workers(jobs, scheduler))


def _name(workspace: Stores, settings: RunSettings) -> str:
    """Refining the same ids again replaces the earlier attempt."""
    taken = {row["run"]: row for row in workspace.catalog.rows(RUNS)}

    def is_free(name: str) -> bool:
        row = taken.get(name)
        return not row or (
            tuple(row["settings"]["within"]) == settings.within and not is_outdated(workspace, row)
        )

    return next(filter(is_free, (f"{settings.parent}.{number}" for number in count(1))))


@consistent
def refinements(workspace: Stores) -> pl.DataFrame:
    """List every run, each followed by those that refine it. An `outdated` one's parent has changed since.

    >>> workspace.refinements()["depth"].to_list()
    [0]
    """
    store, runs = workspace.store, workspace.catalog.rows(RUNS)

    def branches(parent: str | None, depth: int) -> Iterator[tuple[Any, ...]]:
        for row in runs:
            run, settings = row["run"], RunSettings.restore(row["settings"])
            if settings.parent != parent:
                continue
            outdated, where = is_outdated(workspace, row), {"id": settings.within}
            labels = [
                label
                for table in ((LINEAGE, TOPIC) if parent and not outdated else ())
                for label in store.read(table, run=parent, columns=["label"], where=where)["label"]
            ]
            sizes = store.read(LINEAGE, run=run, columns=["tweets"])["tweets"]
            within, label = list(settings.within), " + ".join(labels)
            yield run, depth, parent, within, label, settings.method, sizes.sum(), len(sizes), outdated
            yield from branches(run, depth + 1)

    return pl.DataFrame(list(branches(None, 0)), pl.Schema(TREE), orient="row")
