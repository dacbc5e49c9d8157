"""`run`, `demo` and `follow`: from files to stories and a report in one step."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

import polars as pl

from graphstore.catalog.tables import EVENTS, SOURCES
from graphstore.errors import BusyError
from topictide.core.errors import TopictideError
from topictide.core.options import PostOptions, RunOptions, TopicOptions, only
from topictide.core.progress import log
from topictide.core.runs import DEFAULT_RUN
from topictide.core.stores import Stores
from topictide.core.workers import Workers
from topictide.corpus.create import created
from topictide.corpus.ingest import Ingested, ingest, read_options, store_files
from topictide.corpus.word_lists import add_terms
from topictide.output.report import report
from topictide.queries.stories import main_stories, story_rows, unassigned_share
from topictide.studies.change.breakpoints import store_breakpoints
from topictide.topics.analyze import Analysed, analyze, update_run
from topictide.topics.choosing import keeping_default, refuse_other_method, settings_for

if TYPE_CHECKING:
    from topictide.readers import Source

MAIN_STORIES = 15


def run(
    workspace: Stores,
    *sources: Any,
    run: str | None = None,
    reset: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Unpack[RunOptions],
) -> pl.DataFrame:
    """Ingest, analyse and write `report.html`, with the options of those steps. Return the main stories.

    A row has the fields of the story's main lineage, and the story's own as `story`, `story_label` and so on.

    >>> main = Workspace("study").run("tweets.jsonl", slot="30m")
    """
    reading, settings = only(PostOptions, options), only(TopicOptions, options)
    refuse_other_method(workspace, run, options.get("method"))
    earlier = workspace.catalog.rows(SOURCES) if workspace.exists else []
    counts = ingest(workspace, *sources, jobs=jobs, scheduler=scheduler, **reading)
    log.info("Read %s records and stored %s new tweets.", f"{counts.read:,}", f"{counts.stored:,}")
    _report_other_files(workspace, earlier, counts)
    with workspace.writing():
        done = analyze(workspace, run, reset=reset, jobs=jobs, scheduler=scheduler, **settings)
        present(workspace, done)
    return main_stories(workspace, done.run, MAIN_STORIES)


def _report_other_files(workspace: Stores, earlier: list[dict[str, Any]], counts: Ingested) -> None:
    """Say that the analysis also covers the tweets of files that were read before, and not again now."""
    now = [row for row in workspace.catalog.rows(SOURCES) if row not in earlier]
    names, digests = ({row[field] for row in now} for field in ("name", "digest"))
    total = sum(workspace.slot_sizes().values())
    # A file that has only grown keeps its name, and still holds every stored tweet.
    others = {row["name"] for row in earlier if row["digest"] not in digests}
    others -= names if total <= counts.stored + counts.duplicate else set()
    if others:
        log.warning(
            "This adds to the %s tweets already in the workspace, from %s%s, and all are analysed together. "
            "To analyse files alone, name a new folder with --workspace.",
            f"{total - counts.stored:,}",
            min(others),
            f" and {len(others) - 1:,} more" if len(others) > 1 else "",
        )


def present(workspace: Stores, done: Analysed) -> None:
    """Do what follows an analysis in the main job."""
    counts = (f"{count:,}" for count in (done.topics, done.lineages, done.slots))
    log.info("Found %s topics and %s lineages in %s slots.", *counts)
    stories, left = story_rows(workspace, done.run).height, unassigned_share(workspace, done.run)
    log.info("They make %s stories. %s of the tweets are in no story.", f"{stories:,}", f"{left:.0%}")
    store_breakpoints(workspace)
    log.info("Wrote %s.", report(workspace, run=done.run))


def demo(
    workspace: Stores, *, lang: Literal["ja", "en"] = "ja", seed: int = 0, jobs: int | None = None
) -> pl.DataFrame:
    """`run` on a generated story: a fire, a rumour about it, and the correction, among other topics.

    >>> main = Workspace("trial").demo(lang="en")
    """
    from topictide.demo import story

    if lang not in ("ja", "en"):
        raise TopictideError(f"The demo is not written in {lang!r}.\nChoose ja or en.")
    generated, name = story(lang, seed), f"{lang}-{seed}"
    with created(workspace).writing(), tempfile.TemporaryDirectory() as scratch:
        if workspace.catalog.fact("calendar") and workspace.catalog.fact("demo") != name:
            raise TopictideError(
                f"{workspace.folder} holds other tweets, and the demo's would mix with them.\n"
                "Name a new folder with --workspace."
            )
        log.info("This story is generated. Its company, authors and tweets are fictional.")
        workspace.catalog.record(demo=name)
        workspace.catalog.put(EVENTS, generated.events.select("time", "text").to_dicts())
        if not workspace.catalog.fact("calendar"):
            add_terms(workspace.folder, generated.terms)
        generated.write(path := Path(scratch) / "generated-story.jsonl")
        return run(workspace, path, slot=generated.slot, jobs=jobs)


@dataclass(frozen=True)
class Step:
    stored: int
    """New tweets."""
    analysed: int
    """Slots that closed, or that late tweets changed."""


def follow(
    workspace: Stores,
    *paths: str | Path,
    run: str | None = None,
    reset: bool = False,
    every: float = 5.0,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Unpack[RunOptions],
) -> Iterator[Step]:
    """Look at growing files or folders `every` so many seconds, for ever, and yield what each look did.

    The latest slot is analysed once a later one has tweets, or once its time is up and the files are quiet.

    >>> step = next(Workspace("live").follow("tweets.jsonl", slot="30m"))
    >>> step.stored > 0
    True
    """
    from topictide.corpus.accounting import Account
    from topictide.corpus.tailing import Tail

    slot = options.pop("slot", None)
    if not slot and not (workspace.exists and workspace.catalog.fact("calendar")):
        raise TopictideError(
            "A width cannot be chosen from tweets that are still to come.\nGive one, such as --slot 30m."
        )
    tail, workers = Tail([Path(path).expanduser() for path in paths]), Workers(jobs, scheduler)
    reading, settings = read_options(workspace, only(PostOptions, options)), only(TopicOptions, options)
    waiting: list[Source] = []
    analysed: dict[datetime, int] = {}
    while True:
        waiting = waiting or list(tail.news())
        stored = redone = 0
        try:
            with created(workspace).writing():
                if waiting:
                    files = [(Account(source.name, None), source) for source in waiting]
                    stored = store_files(workspace, files, reading, slot, workers).stored
                closed = _closed_slots(workspace, quiet=not waiting)
                waiting = []
                if closed != analysed:
                    chosen = settings_for(workspace, run, settings, reset=reset)
                    with keeping_default(workspace, run):
                        done = update_run(
                            workspace, run or DEFAULT_RUN, chosen, workers, may_be_empty=True, only=closed
                        )
                    analysed, redone = closed, done.analysed
                    present(workspace, done)
        except BusyError:
            log.info("Another command is writing. Waiting for it.")
        yield Step(stored, redone)
        if not stored:
            time.sleep(every)


def _closed_slots(workspace: Stores, *, quiet: bool) -> dict[datetime, int]:
    sizes = workspace.slot_sizes()
    if sizes and not (quiet and max(sizes) < workspace.calendar.slot(datetime.now(UTC))):
        del sizes[max(sizes)]
    return sizes
