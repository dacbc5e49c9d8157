from datetime import UTC, datetime

import pytest

from graphstore.catalog.tables import EVENTS
from graphstore.embedded import EmbeddedStore
from tests.server.comparing import assert_same
from topictide import StoreError, TopictideError, Workspace
from topictide.corpus import copy as copying


@pytest.fixture
def source(embedded, posts):
    embedded.init()
    (embedded.folder / "stopwords.txt").write_text("recipe\n", encoding="utf-8")
    embedded.ingest(posts[:300], slot="2h", jobs=1)
    embedded.analyze(jobs=1)
    embedded.catalog.put(EVENTS, [{"time": datetime(2021, 10, 12, 13, tzinfo=UTC), "text": "Earthquake"}])
    return embedded


@pytest.fixture
def target(tmp_path):
    with Workspace(tmp_path / "target") as workspace:
        yield workspace


def test_to_servers_and_back(source, target, posts, servers, cli, tmp_path):
    done = cli("copy", target.folder, "-w", source.folder, "--format", "json")
    assert '"tweets":300' in done.stdout
    assert target.config.graph == servers.graph
    assert_same(target, source)
    assert target.catalog.rows(EVENTS) == source.catalog.rows(EVENTS)
    assert (target.folder / "stopwords.txt").read_text(encoding="utf-8") == "recipe\n"
    assert target.analyze(jobs=1).analysed == 0

    slots = len(source.slot_sizes())
    target.ingest(posts[300:], jobs=1)
    target.analyze(jobs=1)
    copied = target.copy(source.folder)
    assert copied.skipped == slots - 1
    assert_same(source, target)

    target.copy(tmp_path / "backup")
    with Workspace(tmp_path / "backup") as backup:
        assert backup.config.graph is None
        assert_same(backup, target)
        assert backup.check(jobs=1).is_empty()


def test_a_second_copy_skips_every_slot(source, target):
    first, second = source.copy(target.folder), source.copy(target.folder)
    assert (second.slots, second.skipped, second.tweets) == (0, first.slots, 0)
    assert_same(target, source)


def test_a_copy_follows_a_new_slot_width_and_an_erasure(source, target, posts):
    source.copy(target.folder)
    source.rebuild(slot="6h", jobs=1)
    source.erase(authors=posts["author"][0], jobs=1)
    source.copy(target.folder)
    assert_same(target, source)
    assert target.ingest(posts[:1], jobs=1).suppressed == 1


def test_work_that_only_the_target_holds_is_not_lost_unasked(source, target, posts):
    source.copy(target.folder)
    target.ingest(posts[300:], jobs=1)
    with pytest.raises(TopictideError, match="--replace"):
        source.copy(target.folder)
    assert sum(target.slot_sizes().values()) == 400
    source.copy(target.folder, replace=True)
    assert_same(target, source)


def test_an_interrupted_copy_goes_on_from_where_it_was(source, target, monkeypatch):
    write, written = EmbeddedStore.write, []

    def failing(store, parts):
        written.extend(part.slot for part in parts if part.slot)
        if len(written) > 2:
            raise StoreError("The disk is full.")
        write(store, parts)

    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(copying, "bundles", lambda sizes: ([slot] for slot in sizes))
        patch.setattr(EmbeddedStore, "write", failing)
        source.copy(target.folder)
    assert source.copy(target.folder).skipped == 2
    assert_same(target, source)


def test_a_copy_onto_itself_is_refused(embedded):
    with pytest.raises(TopictideError, match="itself"):
        embedded.init().copy(embedded.folder / ".." / embedded.folder.name)
