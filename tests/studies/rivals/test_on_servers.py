from polars.testing import assert_frame_equal

from benchmarks.two_camps import START
from topictide import Workspace


def test_both_stores_give_the_same_rivals_levels_and_edits(servers, analysed, contested, tmp_path):
    with Workspace(tmp_path).init(graph=servers.graph, catalog=servers.catalog) as remote:
        remote.ingest(contested.drop("story"), slot="1h", jobs=1)
        remote.analyze(jobs=1)
        results = []
        for workspace in (analysed(contested), remote):
            pair = workspace.rivals().row(0, named=True)
            subjects = workspace.hierarchy(START)["subjects"]
            workspace.label(pair["lineage"], "One", merge=pair["rival_lineage"])
            results.append((workspace.table("rivals"), subjects, workspace.lineages(), workspace.topics()))
    for embedded, served in zip(*results, strict=True):
        assert_frame_equal(embedded, served)
    assert (
        servers.cypher("MATCH (:Topic)-[:RIVALS]->(:Topic)-[:PART_OF]->(l) RETURN l.label") == [["One"]] * 3
    )
    joined = servers.cypher("MATCH (s:Subject)-[:WITHIN]-(:Topic) RETURN count(DISTINCT s)")[0][0]
    assert joined == (subjects["level"] != 0).sum() > 0
