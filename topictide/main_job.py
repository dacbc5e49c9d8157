"""`run` and `demo`: from files to lineages and a report in one step."""

from __future__ import annotations

import tempfile
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from graphstore.catalog.tables import EVENTS
from topictide.analysis.analyze import Analysed
from topictide.analysis.settings import RunSettings
from topictide.change.breakpoints import store_breakpoints
from topictide.errors import TopictideError
from topictide.progress import log

if TYPE_CHECKING:
    from topictide.workspace import Workspace

MAIN_LINEAGES = 15


def run(
    workspace: Workspace,
    *sources: Any,
    run: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> pl.DataFrame:
    """Ingest, analyse and write `report.html`, with the options of those steps. Return the main lineages."""
    reading, settings = split_options(options)
    counts = workspace.ingest(*sources, jobs=jobs, scheduler=scheduler, **reading)
    log.info("Read %s records and stored %s new tweets.", f"{counts.read:,}", f"{counts.stored:,}")
    with workspace.writing():
        done = workspace.analyze(run, jobs=jobs, scheduler=scheduler, **settings)
        present(workspace, done)
    return workspace.lineages(run=done.run, limit=MAIN_LINEAGES)


def split_options(options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Tell the options of ingest from the settings of a run."""
    # `lang` tells ingest the language of the tweets. As a filter it would then pass them all.
    names = {field.name for field in fields(RunSettings)} - {"lang"}
    reading = {name: value for name, value in options.items() if name not in names}
    return reading, {name: options[name] for name in names & options.keys()}


def present(workspace: Workspace, done: Analysed) -> None:
    """Do what follows an analysis in the main job."""
    counts = (f"{count:,}" for count in (done.topics, done.lineages, done.slots))
    log.info("Found %s topics and %s lineages in %s slots.", *counts)
    store_breakpoints(workspace)
    log.info("Wrote %s.", workspace.report(run=done.run))


def demo(workspace: Workspace, *, lang: str = "ja", seed: int = 0, jobs: int | None = None) -> pl.DataFrame:
    """`run` on a generated story: a fire, a rumour about it, and the correction, among other topics."""
    from topictide.demo import story

    if lang not in ("ja", "en"):
        raise TopictideError(f"The demo is not written in {lang!r}.\nChoose ja or en.")
    told, name = story(lang, seed), f"{lang}-{seed}"
    with workspace.writing(create=True), tempfile.TemporaryDirectory() as scratch:
        if workspace.catalog.fact("calendar") and workspace.catalog.fact("demo") != name:
            raise TopictideError(
                f"{workspace.folder} holds other tweets, and the demo's would mix with them.\n"
                "Name a new folder with --workspace."
            )
        log.info("This story is generated. Its company, authors and tweets are fictional.")
        workspace.catalog.record(demo=name)
        workspace.catalog.put(EVENTS, told.events.select("time", "text").to_dicts())
        with (workspace.folder / "terms.txt").open("a", encoding="utf-8") as terms:
            terms.writelines(f"{term}\n" for term in told.terms if not workspace.catalog.fact("calendar"))
        told.write(path := Path(scratch) / "generated-story.jsonl")
        return workspace.run(path, slot=told.slot, jobs=jobs)
