"""`init`: creating a workspace."""

import uuid
from contextlib import closing
from dataclasses import replace
from typing import TypeVar

from graphstore.embedded import EmbeddedStore
from topictide.core.config import Config
from topictide.core.errors import TopictideError
from topictide.core.stores import Stores, not_ours
from topictide.words import Lexicon

Handle = TypeVar("Handle", bound=Stores)


def init(workspace: Handle, *, graph: str | None = None, catalog: str | None = None) -> Handle:
    """Create the workspace: embedded, or with its graph in Neo4j, and if it is to be shared, its catalog in Postgres.

    >>> Workspace("study").init().exists
    True
    """
    config = Config(workspace.folder, uuid.uuid4().hex, graph, catalog)
    if workspace.exists:
        if (workspace.config.graph, workspace.config.catalog) != (graph, catalog):
            raise TopictideError(
                f"{workspace.folder} is already a workspace, on other stores.\n"
                "Name a new folder, or move this one with `topictide copy`."
            )
        return workspace
    workspace.folder.mkdir(parents=True, exist_ok=True)
    with closing(config.open_catalog()) as tables, tables.lock():
        tables.upgrade()
        if catalog and tables.fact("claimed"):
            raise not_ours(config)
        # An id that is recorded already is that of a creation cut short, or of a store without its settings.
        config = replace(config, id=tables.fact("id") or config.id)
        tables.record(id=config.id)
        with closing(config.open_graph()) as store:
            if isinstance(store, EmbeddedStore):
                store.create()
        Lexicon.write_templates(workspace.folder)
        config.save()
        tables.record(claimed=True)
    return workspace


def created(workspace: Stores) -> Stores:
    """Return the workspace, which is created as an embedded one if its folder has none."""
    return workspace if workspace.exists else init(workspace)
