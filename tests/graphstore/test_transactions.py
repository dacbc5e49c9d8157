"""Changes that outgrow one transaction, which here holds only a few rows."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import nullcontext

import pytest

from graphstore.errors import RefusedError, StoreError
from graphstore.neo4j import transactions, turns, writing
from graphstore.schema.corpus import TWEET, USED
from graphstore.schema.topics import ABOUT, HAS_WORD, PART_OF, TOPIC
from graphstore.store import Part
from tests.faults.crashing import Crash
from tests.graphstore.rows import FIRST, SECOND, THIRD, frame, lineage_part, slot_part, topic_part, with_slot

OLD, NEW = (slot_part(FIRST, {f"{name}{n}": f"{name}{n}" for n in range(4)}) for name in ("old", "new"))


@pytest.fixture
def store(servers, monkeypatch):
    monkeypatch.setattr(transactions, "ROWS_PER_TRANSACTION", 1)
    monkeypatch.setattr(writing, "ROWS_PER_QUERY", 10)
    with servers.open_graph() as opened:
        yield opened


def cut_short(change, commits):
    """Make a change crash after some commits. Return whether it needed more."""
    count, begin = itertools.count(), transactions._Steps._begin

    def crashing(steps):
        if next(count) == commits:
            raise Crash
        return begin(steps)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(transactions._Steps, "_begin", crashing)
        try:
            change()
        except Crash:
            return True
    return False


def holds(store, part):
    return all(store.read(table).equals(with_slot(rows, FIRST)) for table, rows in part.rows.items())


def test_a_write_that_is_cut_short_is_undone(store, servers):
    store.write([OLD])
    for commits in itertools.count(1):
        if not cut_short(lambda: store.write([NEW]), commits):
            break
        assert holds(store, OLD)
        authors = servers.cypher("MATCH (a:Author) RETURN a.id, COUNT { (a)-[:POSTED]->() } ORDER BY a.id")
        assert authors == [[f"old{n}", 1] for n in range(4)]
    assert commits > 4 and holds(store, NEW)
    assert servers.cypher("RETURN COUNT { (:Topictide) }, COUNT { (:Author) }") == [[3, 4]]


@pytest.mark.parametrize("commits", [1, 2, 3])
def test_a_publication_that_is_cut_short_is_completed(store, commits):
    store.write(
        [OLD, topic_part("main", FIRST, "old", ["old0"]), topic_part("~main", FIRST, "new", ["old1"])]
    )
    stamp = store.stamp()
    assert cut_short(lambda: store.publish("~main", "main", [FIRST], lineage_part("main", [FIRST])), commits)
    assert store.read(TOPIC, run="main")["label"].to_list() == ["new"]
    assert store.read(HAS_WORD, run="main")["word"].to_list() == ["new"]
    assert store.read(ABOUT, run="main")["tweet"].to_list() == ["old1"]
    assert store.read(PART_OF, run="main").height == 1
    assert store.stamp() != stamp


def test_rows_that_the_server_refuses_halfway_leave_the_old_ones(store):
    store.write([OLD])
    too_long = frame(USED, author=["new0"], word=["x" * 20_000], count=[1])
    with pytest.raises(RefusedError, match="too large to index"):
        store.write([Part(NEW.rows | {USED: too_long}, FIRST)])
    assert holds(store, OLD)


def test_a_reader_never_sees_a_write_halfway(store):
    store.write([OLD])
    writer = threading.Thread(target=lambda: [store.write([part]) for part in (NEW, OLD, NEW)])
    writer.start()
    seen = set()
    while writer.is_alive():
        seen.add(tuple(store.read(TWEET)["id"]))
    assert seen <= {tuple(part.rows[TWEET]["id"]) for part in (OLD, NEW)}


@pytest.mark.parametrize("silent", [True, False])
def test_a_writer_loses_its_turn_only_by_falling_silent(store, servers, monkeypatch, silent):
    store.write([OLD])
    monkeypatch.setattr(turns, "BEAT_SECONDS", 3600 if silent else 0.02)
    monkeypatch.setattr(turns, "SILENT_SECONDS", 1)
    with servers.open_graph() as other, ThreadPoolExecutor(1) as pool, pytest.MonkeyPatch.context() as patch:
        waiting = []

        def stalling(steps):
            patch.undo()
            monkeypatch.setattr(turns, "BEAT_SECONDS", 0.02)
            waiting.append(pool.submit(other.write, [OLD]))
            assert bool(wait(waiting, 120 if silent else 1.5).done) == silent
            steps.finish()

        patch.setattr(transactions._Steps, "finish", stalling)
        with pytest.raises(StoreError, match="run the command again") if silent else nullcontext():
            store.write([NEW])
        waiting[0].result()
    assert holds(store, OLD)


@pytest.mark.parametrize("order", [1, -1])
def test_a_reference_is_an_edge_while_both_tweets_are_stored(store, servers, order):
    def replying(target):
        return Part({TWEET: frame(TWEET, id=["reply"], time=[SECOND], reply_to=[target])}, SECOND)

    def edges():
        return servers.cypher("MATCH (a)-[:REPLIES_TO]->(b) RETURN a.id, b.id")

    for part in [OLD, replying("old0")][::order]:
        store.write([part])
    assert edges() == [["reply", "old0"]]
    store.write([replying("old1")])
    assert edges() == [["reply", "old1"]]
    store.write([NEW])
    assert edges() == []


def test_a_reference_follows_the_users_own_id_while_only_one_tweet_has_it(store, servers):
    def write(slot, id, **columns):
        store.write(
            [Part({TWEET: frame(TWEET, id=[id], **{name: [own] for name, own in columns.items()})}, slot)]
        )
        return servers.cypher("MATCH (a)-[:QUOTES]->(b) RETURN a.id, b.id")

    assert write(FIRST, "quote", quote_of="7") == []
    assert write(SECOND, "one", source_id="7") == [["quote", "one"]]
    assert write(THIRD, "other", source_id="7") == []
    assert write(SECOND, "one", source_id="8") == [["quote", "other"]]
    assert write(SECOND, "one", local_id="7") == []
    assert write(THIRD, "third") == [["quote", "one"]]
