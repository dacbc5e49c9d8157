from tests.fixtures.authors import table, write_conversation
from tests.server.comparing import assert_same


def test_authors_links_and_their_erasure_are_the_same_on_servers(servers, on_servers, embedded, tmp_path):
    files = [
        table(
            (300, "HERON", "@vole the ferry runs https://harbour.example/b"),
            (360, "stoat", "RT @wren: it does"),
        ),
        write_conversation(tmp_path / "posts.jsonl"),
    ]
    for workspace in (on_servers, embedded):
        for file in files:
            workspace.ingest(file, slot="1h", jobs=1)
        workspace.analyze(jobs=1)
    assert_same(on_servers, embedded)
    assert on_servers.author("heron").referred_to_by.equals(embedded.author("101").referred_to_by)
    authors = "MATCH (a:Author) RETURN a.id ORDER BY a.id"
    assert servers.cypher(authors) == [["101"], ["102"], ["103"], ["104"], ["stoat"], ["wren"]]
    replies = "MATCH (a)-[r:REPLIED]->(b) RETURN a.id, b.id, r.count ORDER BY r.slot"
    assert servers.cypher(replies) == [["102", "101", 1], ["103", "104", 1], ["101", "103", 1]]
    assert servers.cypher("MATCH (:Tweet)-[:SHARES]->(l:Link) RETURN l.domain, count(*)") == [
        ["harbour.example", 3]
    ]

    for workspace in (on_servers, embedded):
        workspace.erase(authors=["quietzq", "heron"], jobs=1)
    assert_same(on_servers, embedded)
    assert servers.cypher(authors) == [["102"], ["103"], ["stoat"], ["wren"]]
    assert not any("quietzq" in str(node) for node in servers.cypher("MATCH (n) RETURN properties(n)"))
    assert servers.cypher("MATCH (l:Link) RETURN l") == []
