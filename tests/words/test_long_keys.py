"""Neo4j refuses an index key of over 8 kB, and the journal would replay that write for ever."""

import json
from pathlib import Path

from topictide import Workspace

LONG = "".join(f"k{number}" for number in range(3000))


def test_nothing_in_a_post_is_too_long_for_an_index(servers, tmp_path):
    post = {"time": "2024-05-13T12:00:00Z", "author": "heron", "text": "ferry late"}
    texts = [f"ferry @{LONG}", f"@{LONG} ferry", f"RT @{LONG}: ferry", f"ferry https://{LONG}.org/{LONG}"]
    changes = [*({"text": text} for text in texts), *({name: LONG} for name in ("id", "author", "reply_to"))]
    lines = [json.dumps({"id": str(number + 2), **post, **change}) for number, change in enumerate(changes)]
    (tmp_path / "long.jsonl").write_text("\n".join(lines))
    with Workspace(tmp_path / "w").init(graph=servers.graph, catalog=servers.catalog) as workspace:
        workspace.ingest(Path(__file__).parents[1] / "cases/long-word.jsonl", tmp_path / "long.jsonl", jobs=1)
        assert not workspace.unfinished
        assert workspace.search("地震").tweets == 1
        assert workspace.search("ferry").tweets >= len(texts)
