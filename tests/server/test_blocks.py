from graphstore.schema.stories import TELLS
from tests.server.comparing import assert_same
from tests.topics.test_blocks import LATE, TWEETS


def test_blocks_grow_and_join_on_servers_as_in_the_embedded_store(on_servers, embedded, monkeypatch):
    monkeypatch.setattr("topictide.core.bundles.WHOLE_TWEETS", 230)
    monkeypatch.setattr("topictide.core.bundles.BLOCK_TWEETS", 50)
    for added, blocks in ((~LATE, 4), (LATE, 2)):
        for workspace in (on_servers, embedded):
            workspace.run(TWEETS.filter(added), slot="1h", jobs=1)
            workspace.authors()
        assert on_servers.store.read(TELLS, run="main")["slot"].n_unique() == blocks
        assert_same(on_servers, embedded)
