from polars.testing import assert_frame_equal

from benchmarks.two_camps import START
from topictide import Workspace
from topictide.demo import story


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


def test_both_stores_give_the_same_camps_and_claims(servers, fresh):
    told, results = story("en", 1, 2_000).tweets, []
    for workspace in (fresh(), fresh().init(graph=servers.graph, catalog=servers.catalog)):
        workspace.ingest(told.drop("story"), slot="30m", jobs=1)
        workspace.analyze(jobs=1)
        source = workspace.claims(sort="challenged")["tweet"][0]
        results.append([*workspace.camps().values(), workspace.claims(), *workspace.claim(source).values()])
    for embedded, served in zip(*results, strict=True):
        assert_frame_equal(embedded, served)
    assert servers.cypher("MATCH (:Author)-[:MEMBER_OF]->(c:Camp) RETURN count(DISTINCT c)") == [[2]]
    challengers = (
        "MATCH (:Tweet {id: $id})-[:STATES]->()<-[r:CHALLENGES]-(t) WHERE r.origin = t.id RETURN count(t)"
    )
    assert servers.cypher(challengers, id=source) == [[workspace.claim(source).claim["challenges"][0]]]
