"""Which worker runs which tests, and in what order."""

import os

import pytest

from tests.servers import ON_SERVERS, needs_servers

LONG = (
    "analytics/test_embedding.py",  # compiles umap-learn for all the others
    "test_install.py",
    "cluster/",
    "graphstore/test_mirror.py",
    "explorer/",
    "faults/",
    "formats/",
    "test_docs.py",
    "test_notebook.py",
    "topics/",
    "studies/",
)
"""These start first, so that the workers end together."""


def pytest_configure(config):
    config.option.loadscopereorder = False


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker runs a whole file, and so builds its fixtures once. One runs all that need the servers."""

    def file(item):
        return item.nodeid.partition("::")[0].removeprefix("tests/")

    def rank(item):
        if needs_servers(item):
            # The others empty the servers of the demo. A restart loses Neo4j's query plans and compiled code.
            return (
                -3
                if "served_demo" in item.fixturenames
                else -1
                if "restartable_servers" in item.fixturenames
                else -2
            )
        return next((place for place, start in enumerate(LONG) if file(item).startswith(start)), len(LONG))

    for item in items:
        if not item.get_closest_marker(ON_SERVERS.name):
            item.add_marker(ON_SERVERS if needs_servers(item) else pytest.mark.xdist_group(file(item)))
    items.sort(key=rank)


@pytest.fixture(scope="session", autouse=True)
def give_way(worker_id):
    """The servers' tests are the longest chain, and fall to the first worker. The others yield the cores to it."""
    if worker_id not in ("master", "gw0") and hasattr(os, "nice"):
        os.nice(5)
