"""`topictide.toml`: which stores a workspace uses, and how to open them."""

from __future__ import annotations

import os
import tomllib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import tomli_w

from graphstore.catalog import Catalog
from graphstore.embedded import EmbeddedStore
from graphstore.store import GraphStore
from topictide.core.errors import TopictideError
from topictide.core.files import replacing

FORMAT = 2
SETTINGS_FILE = "topictide.toml"
STORE_FILE = "topictide.sqlite"
MIRROR_FOLDER = "topictide.neo4j"
GRAPH_PASSWORD = "TOPICTIDE_GRAPH_PASSWORD"
CATALOG_PASSWORD = "TOPICTIDE_CATALOG_PASSWORD"


@dataclass(frozen=True)
class Config:
    """Where a workspace's data is. It holds no password, so it may be sent to any worker."""

    folder: Path
    id: str
    graph: str | None = None
    catalog: str | None = None

    def __post_init__(self) -> None:
        if self.catalog and not self.graph:
            raise TopictideError("A catalog in Postgres goes with a graph in Neo4j.\nGive --graph too.")
        for url, variable in ((self.graph, GRAPH_PASSWORD), (self.catalog, CATALOG_PASSWORD)):
            if url and _holds_password(url):
                raise TopictideError(
                    f"A server's URL must not hold a password.\nPut the password in {variable}."
                )

    @classmethod
    def load(cls, folder: Path) -> Config:
        path = folder / SETTINGS_FILE
        if not path.is_file():
            raise TopictideError(
                f"There is no workspace in {folder}.\n"
                "Name one with --workspace, or start one with `topictide run FILE`."
            )
        try:
            saved = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            if saved["format"] > FORMAT:
                raise TopictideError(
                    f"{folder} has format {saved['format']}, from a newer topictide.\nUpgrade topictide to open it."
                )
            return cls(folder, saved["id"], saved.get("graph"), saved.get("catalog"))
        except (ValueError, KeyError, TypeError) as error:
            raise TopictideError(
                f"{path} is damaged ({error!r}).\nMend it or restore it from a backup. It must give `format` and `id`."
            ) from None

    def save(self) -> None:
        servers = {name: url for name in ("graph", "catalog") if (url := getattr(self, name))}
        with replacing(self.folder / SETTINGS_FILE) as path:
            path.write_text(tomli_w.dumps({"format": FORMAT, "id": self.id, **servers}), encoding="utf-8")

    @property
    def store_file(self) -> Path:
        return self.folder / STORE_FILE

    def open_catalog(self) -> Catalog:
        return Catalog(self.catalog or self.store_file, os.environ.get(CATALOG_PASSWORD))

    def open_graph(self) -> GraphStore:
        if self.graph:
            from graphstore.neo4j import Neo4jStore

            return Neo4jStore(self.graph, os.environ.get(GRAPH_PASSWORD), self.id)
        if not self.store_file.is_file():
            raise TopictideError(
                f"{self.store_file} is out of this worker's reach.\n"
                "Workers on other machines need a workspace on servers: see `topictide copy`."
            )
        return EmbeddedStore(self.store_file)


def _holds_password(url: str) -> bool:
    user = url.partition("//")[2].rpartition("@")[0]
    return ":" in user or "password" in parse_qs(urlsplit(url).query)
