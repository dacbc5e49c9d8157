"""The same work on both stores gives the same results."""

from polars.testing import assert_frame_equal

from tests.server.comparing import assert_same


def test_a_workspace_lives_the_same_life_on_both_stores(on_servers, embedded, posts, servers):
    def both(step):
        results = [step(workspace) for workspace in (on_servers, embedded)]
        assert_same(on_servers, embedded)
        return results

    for workspace in (on_servers, embedded):
        workspace.ingest(posts[:300], slot="2h", jobs=1)
        workspace.analyze(jobs=1)
        workspace.ingest(posts[250:], jobs=1)
    both(lambda workspace: workspace.analyze(jobs=1))

    lineage = embedded.lineages()["lineage"][0]
    for name, frame in embedded.show(lineage).items():
        assert_frame_equal(on_servers.show(lineage)[name], frame)

    author = posts["author"].mode().sort()[0]
    traces = (
        "MATCH (n) WHERE any(name IN keys(n) WHERE n[name] = $author OR toStringOrNull(n[name]) CONTAINS $mention) "
        "RETURN count(n)"
    )
    assert servers.cypher(traces, author=author, mention=f"RT @{author}:") != [[0]]
    ours, theirs = both(lambda workspace: workspace.erase(authors=author, jobs=1))
    assert ours == theirs
    assert servers.cypher(traces, author=author, mention=f"RT @{author}:") == [[0]]

    both(lambda workspace: workspace.rebuild(slot="6h", jobs=1))
    assert on_servers.check(jobs=1).is_empty()
    assert (
        servers.cypher("MATCH (n) WHERE n.run STARTS WITH '~' OR (n:Word|Author AND NOT (n)--()) RETURN n")
        == []
    )

    servers.cypher("MATCH ()-[used:USED]->() WITH used LIMIT 1 DELETE used")
    assert "USED" in on_servers.check(jobs=1)["problem"].item()
