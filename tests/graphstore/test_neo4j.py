"""What only the Neo4j store has to get right: the graph that analysts see, and the nodes of others."""

import polars as pl
import pytest

from graphstore.errors import StoreError
from graphstore.neo4j import retiring
from graphstore.neo4j.querying import steps
from graphstore.neo4j.reading import Pull
from graphstore.schema import TABLES
from graphstore.schema.corpus import AUTHOR, OCCURS, TWEET, USED, WORD
from graphstore.schema.tables import Edge, End, Node
from graphstore.schema.topics import ABOUT, TOPIC
from graphstore.store import Part
from tests.graphstore.rows import (
    FIRST,
    SECOND,
    assert_holds,
    lineage_part,
    random_parts,
    slot_part,
    topic_part,
)


@pytest.fixture
def store(servers):
    with servers.open_graph() as opened:
        yield opened


def shared(servers):
    return {key for (key,) in servers.cypher("MATCH (n:Author|Word) RETURN coalesce(n.id, n.text)")}


def test_the_graph_is_as_analysts_are_told(store, servers):
    store.write([slot_part(FIRST, {"1": "ann"}, "Ann"), topic_part("main", FIRST, "shake", ["1"])])
    assert servers.cypher(
        "WITH datetime('2011-03-11T05:00Z') AS slot "
        "MATCH (a:Author {id: 'ann'})-[:POSTED]->(t:Tweet {slot: slot, time: slot})-[:ABOUT]->"
        "(:Topic {run: 'main', slot: slot})-[has:HAS_WORD]->(:Word {text: 'shake'}), "
        "(a)-[:USED {slot: slot, count: 1}]->(:Word {text: 'quake'}) "
        "RETURN labels(a), a.name, labels(t), properties(has)"
    ) == [[["Author"], "Ann", ["Tweet"], {"weight": 1.0, "rank": 1}]]


def test_an_author_has_the_name_of_their_latest_tweet(store, servers):
    def name():
        return servers.cypher("MATCH (a:Author {id: 'ann'}) RETURN a.name")[0][0]

    store.write([slot_part(SECOND, {"2": "ann"}, "New")])
    store.write([slot_part(FIRST, {"1": "ann"}, "Old")])
    assert name() == "New"
    store.write([slot_part(SECOND, {"2": "ann"}, "Newer")])
    assert name() == "Newer"
    store.drop_slots([SECOND])
    assert name() == "Old"


def test_authors_and_words_go_with_their_last_edge(store, servers):
    store.write([slot_part(FIRST, {"1": "ann", "2": "bo"}), topic_part("main", FIRST, "shake", ["1", "2"])])
    store.write([slot_part(FIRST, {"1": "cy"})])
    assert shared(servers) == {"cy", "quake", "shake"}
    assert store.read(ABOUT, run="main")["tweet"].to_list() == ["1"]
    store.drop_run("main")
    store.drop_slots([FIRST])
    assert servers.cypher("MATCH (n) RETURN DISTINCT labels(n)") == [[["Topictide"]]]


def test_a_purge_that_was_cut_short_ends_with_the_next_write(store, servers, monkeypatch):
    store.write([slot_part(FIRST, {"1": "ann"}), topic_part("main", FIRST, "old", ["1"])])
    store.write([topic_part("~main", FIRST, "new", ["1"])])
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(retiring, "purge_batch", lambda writer: 1 / 0)
        store.publish("~main", "main", [FIRST], lineage_part("main", [FIRST]))
    assert store.read(TOPIC, run="main")["label"].to_list() == ["new"]
    monkeypatch.setattr(retiring, "BATCH", 1)
    store.write([])
    assert shared(servers) == {"ann", "quake", "new"}
    assert servers.cypher("MATCH (t:Topic) RETURN t.run") == [["main"]]


def test_the_nodes_of_others_are_neither_read_nor_changed(store, servers):
    servers.cypher(
        "WITH datetime('2011-03-11T05:00Z') AS slot "
        "CREATE (a:Author {id: 'ann', name: 'Theirs'})-[:POSTED]->(t:Tweet {id: '1', slot: slot}), "
        "(a)-[:USED {slot: slot}]->(:Word {text: 'quake'}), (:Author {id: 'ann'}), "
        "(t)-[:ABOUT]->(:Topic {id: '05:00', run: 'main', slot: slot}), (:Topic {run: '~~theirs'})"
    )
    theirs = (
        "MATCH (n) WHERE n.topictide IS NULL RETURN properties(n), COUNT { (n)--() } ORDER BY elementId(n)"
    )
    before = servers.cypher(theirs)
    assert all(store.read(table, run="main").is_empty() for table in (TWEET, USED, TOPIC, ABOUT))
    assert store.locate(pl.Series(["1"])).is_empty()
    store.write([slot_part(FIRST, {"1": "ann"}, "Ours"), topic_part("~main", FIRST, "quake", ["1"])])
    store.publish("~main", "main", [FIRST], lineage_part("main", [FIRST]))
    assert servers.cypher(theirs) == before
    store.drop_run("main")
    store.drop_slots([FIRST])
    assert servers.cypher(theirs) == before


def test_the_database_of_another_workspace_is_refused(store, servers):
    with pytest.raises(StoreError, match="belongs to another workspace"):
        servers.open_graph("another")


def test_slots_and_indexed_values_are_pulled_by_index_seeks(store):
    pulls = [Pull(table, list(table.columns), "main", [FIRST]) for table in TABLES if table.by_slot]
    pulls += [
        Pull(table, list(table.columns), where={column: ["x"]})
        for table in (TWEET, USED, OCCURS)
        for column in table.indexed
    ]
    with store.connection.session(write=False) as session:
        for pull in pulls:
            query, parameters = pull.statement()
            plan = session.run(f"PROFILE {query}", parameters).consume().profile
            operators = " ".join(step["operatorType"] for step in steps(plan))
            assert "IndexSeek" in operators and "Scan" not in operators, pull


def test_tables_of_any_shape_follow_from_their_declaration(servers):
    def edge(name, source, target, **kept):
        columns = {"one": pl.String, "other": pl.String, "flag": pl.Boolean}
        ends = {"source": End(source, "one"), "target": End(target, "other")}
        return Edge(name=name, type="LINKS", columns=columns, order=("one", "other"), **ends, **kept)

    note = Node(name="Note", columns={"id": pl.String, "vector": pl.List(pl.Float32)}, order=("id",))
    friends = edge("FRIENDS", AUTHOR, AUTHOR, by_slot=True, by_run=True)
    tables = (note, edge("NAMES", note, WORD), edge("NEAR", WORD, WORD, by_run=True), friends)
    with servers.open_graph(tables=tables) as store:
        parts = random_parts(tables, [FIRST, SECOND])
        store.write(parts)
        assert_holds(store, tables, parts)
        drafts = random_parts([friends], [FIRST, SECOND], seed=1, run="~main")
        store.write(drafts)
        store.publish("~main", "main", [FIRST, SECOND], Part({}, run="main"))
        assert_holds(store, tables, [*parts[:3], *drafts])
