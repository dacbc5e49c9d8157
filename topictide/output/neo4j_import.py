"""`export neo4j`: the whole graph as files for the bulk importer of a user's own server."""

import shutil
from pathlib import Path

from graphstore.embedded import EmbeddedStore
from topictide.core.errors import TopictideError
from topictide.core.files import needing_room, partial_of
from topictide.core.progress import log, progress
from topictide.core.stores import Stores
from topictide.queries.authors.profiles import settle_profiles


def write_import_files(workspace: Stores, folder: Path, *, partial: bool) -> None:
    """Fill a new folder, wholly or not at all. `partial` says that options asked for less than everything."""
    from graphstore.mirror.bulk import ARGUMENTS_FILE, FINISH_FILE, ImportFiles
    from graphstore.mirror.inventory import published

    if partial:
        raise TopictideError(
            "The files for Neo4j hold every run, text and name.\nLeave out --run, --ids-only and --pseudonyms."
        )
    if not isinstance(store := workspace.store, EmbeddedStore):
        raise TopictideError(
            "This workspace's graph is in Neo4j already.\nTo move it, export an embedded `topictide copy` of it."
        )
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise TopictideError(f"{folder} exists, so it is left as it is.\nName a new folder.")
    settle_profiles(workspace)
    shutil.rmtree(unfinished := partial_of(folder.absolute()), ignore_errors=True)
    try:
        with needing_room(folder), store.snapshot() as source:
            unfinished.mkdir(parents=True)
            files, parts = ImportFiles(source, unfinished), published(source)
            with progress("Writing the graph", "parts", len(parts)) as advance:
                files.write(parts, advance)
            folder.mkdir(exist_ok=True)
            for path in unfinished.iterdir():
                path.rename(folder / path.name)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
    if tables := files.inexact(parts)["table"].unique().sort().to_list():
        log.warning(
            "CSV cannot carry some lists of %s exactly, such as one of an empty text.", ", ".join(tables)
        )
    log.info(
        "In that folder, run `neo4j-admin database import full neo4j @%s`. Then start the server, "
        "and run `cypher-shell -f %s`.",
        *(ARGUMENTS_FILE, FINISH_FILE),
    )
