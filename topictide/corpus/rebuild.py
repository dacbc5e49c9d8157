"""`rebuild`: the graph again, from the stored tweets."""

from dataclasses import asdict

from graphstore.catalog.tables import RUN_SLOTS, SLOTS
from graphstore.schema.corpus import SLOT
from topictide.core.slots import Calendar, ladder_width
from topictide.core.stores import CLEARING, WRITING, Stores
from topictide.core.workers import Workers
from topictide.core.zones import zone
from topictide.corpus import journal, ngrams
from topictide.corpus.derived import refresh_derived
from topictide.corpus.staging import Staging
from topictide.corpus.word_lists import adopt_word_lists


def rebuild(
    workspace: Stores, *, slot: str | None = None, tz: str | None = None, jobs: int | None = None
) -> None:
    """Apply the word lists, a new slot width or a new zone to the stored tweets, and redo every run.

    >>> workspace.rebuild(slot="2h")
    """
    if ngrams.held(workspace):
        ngrams.rebuild_ngrams(workspace, slot, tz)
        return
    workers = Workers(jobs)
    with workspace.writing():
        old, lexicon = workspace.calendar, adopt_word_lists(workspace.folder)
        calendar = Calendar(ladder_width(slot) if slot else old.width, zone(tz).key if tz else old.tz)
        # The graph may hold slots that the catalog has lost.
        in_graph = dict(workspace.store.read(SLOT, columns=["slot", "tweets"]).iter_rows())
        staging, sizes = Staging(workspace.folder), in_graph | workspace.slot_sizes()
        if calendar == old:
            journal.plan(workspace, staging, calendar, also=sizes)
        else:
            journal.plan_afresh(workspace, staging, calendar, sizes)
        with workspace.catalog.transaction():
            # No slot is taken on trust, so that a rebuild also mends what `check` finds.
            for table in (SLOTS, RUN_SLOTS):
                mark = "recipe" if table is RUN_SLOTS else "digest"
                workspace.catalog.put(table, [row | {mark: ""} for row in workspace.catalog.rows(table)])
            workspace.catalog.record(
                job=WRITING if calendar == old else CLEARING,
                calendar=asdict(calendar),
                lexicon=asdict(lexicon),
                width_chosen=not slot and workspace.catalog.fact("width_chosen"),
            )
        journal.complete(workspace, staging, workers)
        refresh_derived(workspace, workers)
