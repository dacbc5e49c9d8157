"""`erase`: as if the workspace had never held some tweets or authors."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from graphstore.catalog.tables import ERASURES, RUNS
from graphstore.schema.authors import APPEARS
from graphstore.schema.corpus import TWEET
from topictide.core.errors import TopictideError
from topictide.core.own_files import remove_own_files
from topictide.core.progress import log
from topictide.core.runs import drop_drafts
from topictide.core.stores import WRITING, Stores
from topictide.core.workers import Workers
from topictide.corpus import journal, ngrams
from topictide.corpus.derived import refresh_derived
from topictide.corpus.redaction import aliases, namesakes, to_redact
from topictide.corpus.staging import Staging
from topictide.corpus.suppression import HANDLE, WORDING, Suppression, fingerprints
from topictide.queries.bundled import each_bundle
from topictide.queries.mirror import discard_mirror
from topictide.readers import ReadOptions
from topictide.readers.ids import OWN_FILE
from topictide.readers.raw import RECORD


@dataclass(frozen=True)
class Erased:
    tweets: int
    """Those that were named, and those of the named authors."""
    retweets: int
    slots: int


def erase(
    workspace: Stores,
    *,
    tweets: str | Iterable[str] = (),
    authors: str | Iterable[str] = (),
    notices: str | Path | Iterable[str | Path] = (),
    dry_run: bool = False,
    jobs: int | None = None,
) -> Erased:
    """Remove tweets, authors (by id or handle) and what files of `notices` name, and keep them out.

    Their retweets go too, others' mentions of them are blanked, and every run is redone where it rested on
    them. This cannot be undone.

    >>> author = workspace.table("tweets")["author"][0]
    >>> workspace.erase(authors=[author], dry_run=True).tweets > 0
    True
    """
    ids, people, files = (
        {str(item) for item in ([given] if isinstance(given, str | Path) else given)}
        for given in (tweets, authors, notices)
    )
    if not (ids or people or files):
        raise TopictideError("There is nothing to erase.\nName it with --author, --tweet or --notices.")
    handles = {person.removeprefix("@").lower() for person in people}
    for kind, id in _read_notices(sorted(files)):
        (ids if kind == "tweet" else people).add(id)
    workers = Workers(jobs)
    with workspace.writing():
        ngrams.refuse(workspace, "erase any")
        people, other_handles = aliases(workspace.store, _with_local_ids(workspace, people), handles)
        by_author = (pl.col("author").is_in(people) | HANDLE.is_in(handles)).fill_null(False)
        by_id = pl.any_horizontal(pl.col("id", "source_id", "local_id").is_in(ids)).fill_null(False)
        named = _search(workspace, lambda rows: rows.filter(by_author | by_id))
        own = named.filter(by_author)
        people.update(own["author"].drop_nulls())
        # A handle stands for the same person in files that give no user ids, unless another account has it too.
        other_handles = {*other_handles, *own.select(HANDLE.drop_nulls()).to_series()} - handles
        others = namesakes(workspace.store, people, other_handles)
        other_handles.difference_update(others["handle"])
        suppression = Suppression.of(
            {
                "tweet": {*ids, *named["id"]},
                "author": people,
                "handle": handles,
                "alias": other_handles,
                "wording": set(named.select(WORDING).to_series()),
            }
        )

        def touched(rows: pl.DataFrame) -> pl.DataFrame:
            staying = suppression.allowed(rows)
            naming = to_redact(staying, suppression) if people or handles else staying.clear()
            gone = rows.join(staying, on="id", how="anti")
            return pl.concat([gone.with_columns(stays=False), naming.with_columns(stays=True)])

        found = _search(workspace, touched)
        gone, naming, slots = found.filter(stays=False), found.filter(stays=True), set(found["slot"])
        if not dry_run:
            staging, catalog = Staging(workspace.folder), workspace.catalog
            journal.plan(workspace, staging, workspace.calendar, also=slots)
            with catalog.transaction():
                catalog.put(
                    ERASURES,
                    [{"digest": mark} for mark in {*suppression.erased, *fingerprints("tweet", gone["id"])}],
                )
                catalog.put(
                    RUNS,
                    [_without(run, {*people, *handles, *other_handles}) for run in catalog.rows(RUNS)],
                )
                catalog.record(job=WRITING, erasing=True)
            journal.complete(workspace, staging, workers)
            finish_erasing(workspace, workers)
    if others.height:
        log.warning(
            "Other accounts have the same handle, and stay: %s. So does whatever names only the handle. "
            "To erase them all, give the handle to --author.",
            ", ".join(f"{author} (@{handle})" for author, handle in others.head(5).iter_rows()),
        )
    if naming.height:
        log.info("Others' tweets that stay, with the erased names blanked: %s.", f"{naming.height:,}")
    if not slots:
        log.warning(
            "No stored tweet matches.%s", "" if dry_run else " Any that do will be left out of later ingests."
        )
    return Erased(named.height, gone.height - named.height, len(slots))


def finish_erasing(workspace: Stores, workers: Workers) -> None:
    """Once erased tweets are out of their slots, remove their traces from everything else."""
    catalog = workspace.catalog
    if not catalog.fact("erasing"):
        return
    drop_drafts(workspace)
    refresh_derived(workspace, workers)
    remove_own_files(workspace.folder)
    scrub(workspace)
    catalog.record(erasing=False)


def scrub(workspace: Stores) -> None:
    """Leave nothing that was deleted in the workspace's own files."""
    discard_mirror(workspace)
    workspace.catalog.scrub()


def _with_local_ids(workspace: Stores, people: set[str]) -> set[str]:
    """Add the author whom each short user id stands for. Such an id holds only within its file."""
    every = workspace.store.read(APPEARS, columns=["author"])["author"].unique().sort()
    local = every.filter(every.str.contains(OWN_FILE, literal=True)).to_frame()
    local = local.with_columns(bare=pl.col("author").str.split(OWN_FILE).list.first())
    found = set(people)
    for person, own in local.filter(pl.col("bare").is_in(people)).group_by("bare").agg("author").rows():
        if len(own) > 1:
            raise TopictideError(
                f"Several files have an author {person}: {', '.join(own)}.\n"
                "Nothing was erased. Name those that you mean."
            )
        found.update(own)
    return found


def _search(workspace: Stores, choose: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
    """Look through every slot, since no index leads from a tweet to its retweets."""
    read = partial(workspace.store.read, TWEET, columns=["slot", *RECORD])
    return pl.concat(each_bundle(lambda slots: choose(read(slots=slots)), workspace.bundles()))


def _read_notices(files: Collection[str]) -> list[tuple[str, str]]:
    from topictide.readers import expand, pieces

    found: list[tuple[str, str]] = []
    for file in files:
        own = [
            row
            for source in expand([file])
            for piece in pieces(source, ReadOptions())
            for row in piece().notices.rows()
        ]
        if not own:
            raise TopictideError(
                f"{file} holds no delete or compliance notices.\nNothing was erased. Check the file."
            )
        found += own
    return found


def _without(run: dict, people: Collection[str]) -> dict:
    """Take erased authors out of a run's filters, which would else keep their names."""

    def renamed(term: re.Match[str]) -> str:
        name = term[2].strip('"').removeprefix("@")
        return f"{term[1]}erased_author" if name in people or name.lower() in people else term[0]

    matching = [
        re.sub(r'(?i)(from:|@)("[^"]*"|[^\s()",]+)', renamed, query) for query in run["settings"]["matching"]
    ]
    excluded = run["settings"]["exclude_authors"]
    kept = [name for name in excluded if name not in people and name.removeprefix("@").lower() not in people]
    return run | {"settings": run["settings"] | {"exclude_authors": kept, "matching": matching}}
