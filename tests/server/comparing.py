from collections import Counter, defaultdict

import polars as pl
from polars.testing import assert_frame_equal

from graphstore.neo4j import layout
from graphstore.schema import TABLES
from graphstore.schema.corpus import TWEET
from graphstore.schema.tables import Edge, Shared
from topictide.output.export import EXPORTS
from topictide.queries.mirror import neo4j_graph


def assert_same(workspace, expected):
    """Check that two workspaces hold the same rows in every table, and export the same bytes."""
    runs = [row["run"] for row in expected.runs().sort("run").to_dicts()]
    assert sorted(workspace.runs()["run"]) == runs
    assert workspace.slot_sizes() == expected.slot_sizes()
    for table in TABLES:
        for run in runs if table.by_run else [None]:
            assert_frame_equal(
                *(one.store.read(table, run=run) for one in (workspace, expected)), check_exact=True
            )
    for name in EXPORTS if runs else ["tweets"]:
        ours, theirs = (one.export(name, one.folder / f"{name}.jsonl") for one in (workspace, expected))
        assert ours.read_bytes() == theirs.read_bytes(), name


def referred(tweets, column):
    """Return the pairs of ids that a reference must join."""
    holders = defaultdict(set)
    for names in tweets.select("id", *TWEET.aliases).rows():
        for name in filter(None, names):
            holders[name].add(names[0])
    return {
        (id, *holders[name]) for id, name in tweets.select("id", column).rows() if len(holders[name]) == 1
    }


def assert_mirrored(workspace):
    """Check that the local Neo4j holds every table of an embedded workspace, and no node or edge beside them."""
    runs, store = workspace.runs()["run"].to_list(), workspace.store
    counts = Counter()
    shared = defaultdict(set)

    def note(edge, rows):
        counts["edges"] += len(rows)
        for end in layout.ends(edge).values():
            if isinstance(end.node, Shared):
                shared[end.node].update(rows[end.column])

    with neo4j_graph(workspace) as graph:
        for table in TABLES:
            for run in runs if table.by_run else [None]:
                rows = store.read(table, run=run)
                assert_frame_equal(graph.read(table, run=run), rows, check_exact=True)
                if isinstance(table, Edge):
                    note(table, rows)
                    continue
                counts["nodes"] += len(rows)
                for link in table.links:
                    note(layout.link_edge(table, link), rows.drop_nulls(link.column))
                counts["edges"] += sum(len(referred(rows, own.column)) for own in table.references)
    found = workspace.cypher("RETURN COUNT { (:!Topictide) } AS nodes, COUNT { ()-->() } AS edges").row(0)
    assert found == (counts["nodes"] + sum(map(len, shared.values())), counts["edges"])
    names = store.read(TWEET).drop_nulls("author").group_by("author").agg(pl.last("author_name"))
    posted = "MATCH (a:Author) WHERE EXISTS { (a)-[:POSTED]->() } RETURN a.id, a.name"
    assert dict(workspace.cypher(posted).rows()) == dict(names.rows())
