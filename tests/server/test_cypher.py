import json
from datetime import UTC, datetime

import polars as pl
import pytest

from topictide import StoreError, TopictideError

VALUES = """MATCH (word:Word {text: $word})
RETURN word, $n + 1 AS n, '=1+1' AS text, ['a', 'b'] AS list, datetime('2021-10-12T20:00+09:00') AS time"""


def test_the_three_formats(served_demo, cli):
    def printed(format):
        options = ("-p", "word=veldmere", "-p", "n=41", "--format", format)
        return cli("cypher", "-", "-w", served_demo.folder, *options, input=VALUES).stdout

    assert json.loads(printed("json")) == [
        {
            "word": {"text": "veldmere"},
            "n": 42,
            "text": "=1+1",
            "list": ["a", "b"],
            "time": "2021-10-12T11:00:00Z",
        }
    ]
    assert printed("csv").splitlines()[1] == '"{""text"":""veldmere""}",42,\'=1+1,a b,2021-10-12T11:00:00Z'
    assert printed("table").split()[-7:] == [
        '{"text":"veldmere"}',
        "42",
        "=1+1",
        "a",
        "b",
        "2021-10-12",
        "11:00",
    ]


def test_any_value_comes_back(served_demo):
    values = "[1, 'a', null, {b: [1.5]}, duration('PT1H'), date('2021-10-12'), point({x: 1, y: 2})]"
    rows = served_demo.cypher(f"UNWIND {values} AS value RETURN value, null AS nothing")
    assert rows["value"].to_list() == [1, "a", None, {"b": [1.5]}, "PT1H", "2021-10-12", [1.0, 2.0]]
    path = served_demo.cypher("MATCH path = (:Word {text: 'veldmere'})-[:OCCURS]->() RETURN path LIMIT 1")[
        "path"
    ][0]
    assert [sorted(step)[0] for step in path] == ["text", "count", "authors"]
    assert served_demo.cypher("UNWIND [] AS x RETURN x").columns == ["x"]


def test_parameters_stay_values(served_demo):
    text = "'}) DETACH DELETE n //"
    assert served_demo.cypher("RETURN $text AS text", {"text": text})["text"].item() == text


def test_slots_equal_times_as_analysts_write_them(served_demo):
    rows = served_demo.cypher("MATCH (s:Slot {slot: datetime('2021-10-12T11:00Z')}) RETURN s.slot AS slot")
    assert rows["slot"].item() == datetime(2021, 10, 12, 11, tzinfo=UTC)


@pytest.mark.parametrize(
    "query",
    [
        "CREATE (:Note)",
        "PROFILE MATCH (s:Slot) SET s.note = 1",
        "CREATE INDEX FOR (n:Note) ON (n.text)",
        "LOAD CSV FROM 'file:///notes.csv' AS row RETURN row",
        "CALL () { load /* */ csv FROM 'file:///notes.csv' AS row RETURN row } RETURN row",
        "CALL db.clearQueryCaches()",
        "TERMINATE TRANSACTIONS 'neo4j-transaction-0'",
        "DROP USER nobody IF EXISTS",
    ],
)
def test_queries_are_read_only(served_demo, query):
    with pytest.raises(StoreError, match="--write"):
        served_demo.cypher(query)


def test_reading_is_not_mistaken_for_writing(served_demo):
    assert served_demo.cypher("RETURN 'LOAD CSV' AS `CREATE`")["CREATE"].item() == "LOAD CSV"
    assert "Topic" in served_demo.cypher("CALL db.labels()")["label"]
    assert "topictide_USED_slot" in served_demo.cypher("SHOW INDEXES YIELD name")["name"]


def test_write_allows_changes(served_demo):
    served_demo.cypher("CREATE (:Note {text: $text})", {"text": "seen"}, write=True)
    assert served_demo.cypher("MATCH (n:Note) RETURN n.text AS text")["text"].item() == "seen"
    served_demo.cypher("MATCH (n:Note) DELETE n", write=True)


def test_the_time_limit_ends_a_query(served_demo):
    with pytest.raises(StoreError, match=r"more than 0\.2 seconds"):
        served_demo.cypher(
            "MATCH (a:Tweet), (b:Tweet), (c:Tweet) RETURN max(a.id + b.id + c.id)", timeout=0.2
        )


@pytest.mark.parametrize(("query", "message"), [("MACH (n)", "Invalid input"), ("RETURN $absent", "absent")])
def test_a_faulty_query_gets_the_servers_reason(served_demo, query, message):
    with pytest.raises(StoreError, match=message):
        served_demo.cypher(query)


@pytest.mark.parametrize("label", ["Topic", "Tweet", "Author", "Lineage"])
def test_a_node_is_found_by_its_id_through_an_index(served_demo, label):
    plan = served_demo.cypher(f"PROFILE MATCH (n:{label} {{id: $id}}) RETURN n", {"id": "x"})
    assert plan.select(pl.col("operator").last()).item() == "NodeIndexSeek"


def test_an_embedded_workspace_names_the_way_to_neo4j(embedded):
    with pytest.raises(TopictideError, match="topictide neo4j start"):
        embedded.init().cypher("RETURN 1")


def test_a_fault_is_shown_in_the_query_as_it_was_typed(served_demo):
    with pytest.raises(StoreError) as raised:
        served_demo.cypher("MATCH (n RETURN n")
    assert str(raised.value).splitlines()[-2:] == ['"MATCH (n RETURN n"', "          ^"]


@pytest.mark.parametrize(
    "options", ["CYPHER 5", "cypher runtime=slotted", "EXPLAIN CYPHER 5", "CYPHER 5 PROFILE"]
)
def test_a_query_may_bring_its_own_options(served_demo, options):
    assert served_demo.cypher(f"{options} RETURN 1").height
