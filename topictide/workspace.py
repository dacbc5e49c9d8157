"""The public API. Each command is one method: a function of its own module, which takes the workspace first."""

from __future__ import annotations

import threading
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import msgspec

from graphstore.catalog import Catalog
from graphstore.catalog.tables import SLOTS
from graphstore.embedded import EmbeddedStore
from graphstore.sqlite import damaged
from graphstore.store import GraphStore
from topictide.analysis.analyze import analyze
from topictide.change.bayes import bayes
from topictide.change.breakpoints import breakpoints
from topictide.change.changed import changed
from topictide.change.entity import entity
from topictide.change.reactions import reactions
from topictide.change.regression import regression
from topictide.change.sequences import sequences
from topictide.checking import check
from topictide.citing import methods
from topictide.classifying import classify
from topictide.clusters import clusters
from topictide.comparing import compare
from topictide.concepts.coverage import coverage
from topictide.config import SETTINGS_FILE, Config
from topictide.copying import copy
from topictide.cypher import cypher
from topictide.edits import edits, label, undo
from topictide.errors import TopictideError
from topictide.events import add_event, events, import_events, remove_events
from topictide.explorer.serving import explore
from topictide.exporting import export, table
from topictide.figures.notebook import figure
from topictide.hierarchy import hierarchy
from topictide.ingestion import journal
from topictide.ingestion.erasing import erase, finish_erasing
from topictide.ingestion.ingest import ingest
from topictide.ingestion.preview import preview
from topictide.ingestion.rebuild import rebuild
from topictide.live import follow
from topictide.main_job import demo, run
from topictide.queries.show import show
from topictide.queries.status import runs, status, volume
from topictide.queries.topics import lineages, topics, transitions
from topictide.queries.tweets import breakdown, tweets
from topictide.queries.words import lifecycle
from topictide.refining import refine, refinements
from topictide.report import report
from topictide.rivals.evidence import rivalry
from topictide.rivals.listing import rivals
from topictide.slots import Calendar
from topictide.spread.spread import spread
from topictide.spread.storing import stored_fits
from topictide.spread.trending import trending
from topictide.turnover import turnover
from topictide.workers import Workers

if TYPE_CHECKING:
    from topictide.words import Lexicon


class Workspace:
    """A folder of tweets, and the runs made on them. It is created when tweets are first stored in it.

    >>> workspace = Workspace("quake")
    >>> workspace.run("tweets.jsonl")
    >>> workspace.lineages(limit=5)
    """

    run = run
    follow = follow
    demo = demo
    ingest = ingest
    preview = preview
    rebuild = rebuild
    erase = erase
    check = check
    copy = copy
    analyze = analyze

    status = status
    runs = runs
    methods = methods
    volume = volume
    topics = topics
    lineages = lineages
    transitions = transitions
    show = show
    tweets = tweets
    breakdown = breakdown
    lifecycle = lifecycle
    refine = refine
    refinements = refinements
    classify = classify
    coverage = coverage
    clusters = clusters
    turnover = turnover
    compare = compare
    rivals = rivals
    rivalry = rivalry
    hierarchy = hierarchy
    label = label
    undo = undo
    edits = edits
    events = events
    add_event = add_event
    import_events = import_events
    remove_events = remove_events
    trending = trending
    spread = spread
    stored_fits = stored_fits
    breakpoints = breakpoints
    entity = entity
    changed = changed
    reactions = reactions
    regression = regression
    bayes = bayes
    sequences = sequences

    table = table
    export = export
    cypher = cypher
    figure = figure
    report = report
    explore = explore

    def __init__(self, folder: str | Path = ".") -> None:
        self.folder = Path(folder).expanduser().absolute()
        self._writer: int | None = None

    def __repr__(self) -> str:
        return f"Workspace({str(self.folder)!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def exists(self) -> bool:
        return (self.folder / SETTINGS_FILE).exists()

    def init(self, *, graph: str | None = None, catalog: str | None = None) -> Self:
        """Create the workspace: embedded, or on the Neo4j and Postgres servers at these URLs."""
        from topictide.words import Lexicon

        config = Config(self.folder, uuid.uuid4().hex, graph, catalog)
        if self.exists:
            if (self.config.graph, self.config.catalog) != (graph, catalog):
                raise TopictideError(
                    f"{self.folder} is already a workspace, on other stores.\n"
                    "Name a new folder, or move this one with `topictide copy`."
                )
            return self
        self.folder.mkdir(parents=True, exist_ok=True)
        with closing(config.open_catalog()) as tables, tables.lock():
            tables.upgrade()
            if graph and tables.fact("claimed"):
                raise _not_ours(config)
            # An id that is recorded already is that of a creation cut short, or of a store without its settings.
            config = replace(config, id=tables.fact("id") or config.id)
            tables.record(id=config.id)
            with closing(config.open_graph()) as store:
                if isinstance(store, EmbeddedStore):
                    store.create()
            Lexicon.write_templates(self.folder)
            config.save()
            tables.record(claimed=True)
        return self

    def close(self) -> None:
        for name in ("store", "catalog"):
            if opened := self.__dict__.pop(name, None):
                opened.close()

    @cached_property
    def config(self) -> Config:
        return Config.load(self.folder)

    @cached_property
    def catalog(self) -> Catalog:
        config = self.config
        if not config.graph and not (config.store_file.is_file() and config.store_file.stat().st_size):
            raise damaged(config.store_file, "it is missing or empty")
        catalog = config.open_catalog()
        if catalog.revision() is None:
            raise TopictideError(
                f"The catalog at {catalog.place} has lost its tables.\nRestore it from a backup."
            )
        catalog.upgrade()
        if catalog.fact("id") != config.id:
            raise _not_ours(config)
        return catalog

    @cached_property
    def store(self) -> GraphStore:
        self.catalog  # noqa: B018  The catalog says whether the graph is ours to open.
        return self.config.open_graph()

    @property
    def calendar(self) -> Calendar:
        if not (recorded := self.catalog.fact("calendar")):
            raise TopictideError(
                "This workspace holds no tweets yet.\nAdd some with `topictide ingest FILE`."
            )
        return Calendar(**recorded)

    @property
    def lexicon(self) -> Lexicon:
        """The word lists as they were when the stored tweets were tokenised."""
        from topictide.words import Lexicon

        return msgspec.convert(self.catalog.fact("lexicon") or {}, Lexicon)

    def slot_sizes(self) -> dict[datetime, int]:
        return {row["slot"]: row["tweets"] for row in self.catalog.rows(SLOTS)}

    def find_slot(self, time: str | datetime) -> datetime:
        """Return the stored slot that holds a time."""
        calendar = self.calendar
        slot = calendar.slot(calendar.time(time))
        if not self.catalog.rows(SLOTS, slot=slot):
            raise TopictideError(f"No slot holds {time}.\n`topictide status` shows the first and the last.")
        return slot

    @contextmanager
    def writing(self, *, create: bool = False) -> Iterator[None]:
        """Be the only writer, and first complete any job that an earlier one left."""
        if self._writer == threading.get_ident():
            yield
            return
        if create and not self.exists:
            self.init()
        with self.catalog.lock():
            self._writer = threading.get_ident()
            try:
                journal.resume(self)
                finish_erasing(self, Workers())
                yield
            finally:
                self._writer = None

    def require_readable(self) -> None:
        if self.catalog.fact("job") in (journal.CLEARING, journal.REPLACING):
            raise TopictideError(
                "This workspace is changing its slots.\n"
                "Wait for `topictide rebuild` to end, or run it again if it was interrupted."
            )


def _not_ours(config: Config) -> TopictideError:
    return TopictideError(
        f"The catalog at {config.catalog or config.store_file} belongs to another workspace.\n"
        f"Use an empty database, or share that workspace by copying its {SETTINGS_FILE}."
    )
