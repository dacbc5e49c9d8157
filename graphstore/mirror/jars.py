"""Neo4j Community's jars, fetched once into the user's cache.

`jars.txt` pins each jar and its SHA-256, so nothing else is ever run. `scripts/pin-neo4j` writes it.
"""

import hashlib
import logging
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from filelock import FileLock
from platformdirs import user_cache_path

from graphstore.errors import StoreError

if TYPE_CHECKING:
    from jgo.maven import MavenContext

VERSION = "5.26.30"
MEGABYTES = 130
REPOSITORY = "TOPICTIDE_MAVEN_REPOSITORY"
DOWNLOADS_AT_ONCE = 8

log = logging.getLogger("topictide")


def pinned() -> dict[PurePosixPath, str]:
    """Return each jar's path in a Maven repository, and its checksum."""
    lines = files(__package__).joinpath("jars.txt").read_text(encoding="utf-8").splitlines()
    return {PurePosixPath(path): checksum for checksum, path in map(str.split, lines)}


def jar_folder() -> Path:
    """Return the folder of the jars, after fetching those that it lacks."""
    folder = user_cache_path("topictide") / f"neo4j-{VERSION}"
    if _missing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            if missing := _missing(folder):
                _fetch(missing, folder)
    return folder


def _missing(folder: Path) -> dict[PurePosixPath, str]:
    return {path: checksum for path, checksum in pinned().items() if not (folder / path.name).exists()}


def _fetch(jars: dict[PurePosixPath, str], folder: Path) -> None:
    from jgo.maven import MavenContext

    own = os.environ.get(REPOSITORY, "").rstrip("/")
    source = f"the repository in {REPOSITORY}" if own else "Maven Central"
    log.info(
        "Fetching Neo4j Community %s (GPL-3.0, about %d MB) from %s into %s. This happens once.",
        *(VERSION, MEGABYTES, source, folder),
    )
    downloads = folder / "downloads"
    shutil.rmtree(downloads, ignore_errors=True)  # a fetch that was killed leaves files cut short
    maven = MavenContext(repo_cache=downloads, remote_repos={"own": own} if own else None, timeout=30)
    try:
        with ThreadPoolExecutor(DOWNLOADS_AT_ONCE) as pool:
            list(pool.map(lambda path: _fetch_one(maven, path, jars[path], folder), jars))
    except (OSError, RuntimeError) as error:
        raise StoreError(
            f"Cannot fetch Neo4j from {source} ({type(error).__name__}).\n"
            f"Check the network and the disk, or name a Maven repository that you can reach in {REPOSITORY}. "
            f"Without a network, copy {folder} from another machine."
        ) from error
    finally:
        shutil.rmtree(downloads, ignore_errors=True)


def _fetch_one(maven: "MavenContext", path: PurePosixPath, checksum: str, folder: Path) -> None:
    *group, artifact, version, _ = path.parts
    classifier = path.stem.removeprefix(f"{artifact}-{version}").lstrip("-")
    file = maven.project(".".join(group), artifact).at_version(version).artifact(classifier).resolve()
    if hashlib.sha256(file.read_bytes()).hexdigest() != checksum:
        raise StoreError(
            f"The {path.name} that was fetched is not the one that topictide expects, and was deleted.\n"
            "Try again. If that fails, check any proxy between you and the repository."
        )
    file.replace(folder / path.name)
