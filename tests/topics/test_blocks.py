"""A large run, which is summarised a block at a time. Here blocks are made small."""

import shutil
from datetime import timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from graphstore.schema.authors import PROFILE
from graphstore.schema.camps import CAMP, MEMBER_OF
from graphstore.schema.corpus import TWEET
from graphstore.schema.stories import TELLS
from tests.topics.test_stories import START, holding, posts
from topictide import Workspace
from topictide.core.cache import CACHE_FOLDER
from topictide.queries.stories import tweet_stories
from topictide.studies.change.breakpoints import stored_breakpoints

FERRY, CIDER = "harbour captain anchor storm ferry sailor", "apple harvest ladder basket cider orchard"
COMET = "telescope comet orbit midnight horizon tail"


REPLY = {
    "id": "r",
    "time": START + timedelta(hours=7),
    "author": "r",
    "text": "wow",
    "reply_to": "harbour5x0",
}
TWEETS = pl.DataFrame(
    [
        *posts(range(8), FERRY, "harbour"),
        *posts(range(8), CIDER, "apple"),
        *posts([6, 7], COMET, "comet"),
        REPLY,
    ],
    infer_schema_length=None,
)
LATE = pl.col("time") >= START + timedelta(hours=7)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr("topictide.core.bundles.WHOLE_TWEETS", 290)
    monkeypatch.setattr("topictide.core.bundles.BLOCK_TWEETS", 50)


@pytest.fixture
def grown(tmp_path):
    """A workspace that lacks the last slot."""
    with Workspace(tmp_path / "grown") as workspace:
        workspace.run(TWEETS.filter(~LATE), slot="1h", jobs=1)
        yield workspace


def assert_same_stories(one, other):
    assert_frame_equal(one.stories(), other.stories())
    assert_frame_equal(one.store.read(TELLS, run="main"), other.store.read(TELLS, run="main"))
    assert_frame_equal(stored_breakpoints(one), stored_breakpoints(other))


def test_stories_and_replies_go_on_across_blocks(grown):
    grown.run(TWEETS.filter(LATE), jobs=1)
    assert grown.store.read(TELLS, run="main")["slot"].n_unique() == 4
    assert [holding(grown, word)["tweets"] for word in ("ferry", "cider", "comet")] == [241, 240, 60]
    for row in grown.stories().iter_rows(named=True):
        tweets = grown.tweets(row["story"])
        counted = tweets.height, tweets["author"].n_unique(), tweets["words"].n_unique(), tweets["time"].max()
        assert counted == (row["tweets"], row["authors"], row["texts"], row["end"])


@pytest.mark.parametrize(
    ("added", "large"),
    [(LATE, 290), (LATE, 230), (pl.col("id").is_in(["apple2x7", "apple2x8"]), 290)],
    ids=["a small block", "small blocks become a large one", "late tweets"],
)
def test_growing_in_steps_gives_what_one_step_gives(tmp_path, monkeypatch, added, large):
    monkeypatch.setattr("topictide.core.bundles.WHOLE_TWEETS", large)
    with Workspace(tmp_path / "steps") as steps, Workspace(tmp_path / "once") as once:
        steps.run(TWEETS.filter(~added), slot="1h", jobs=1)
        steps.run(TWEETS.filter(added), jobs=1)
        once.run(TWEETS, slot="1h", jobs=2)
        assert_same_stories(steps, once)
        assert_frame_equal(steps.authors(), once.authors())


def test_a_new_slot_reads_and_writes_only_the_last_block(grown, monkeypatch):
    grown.ingest(TWEETS.filter(LATE), jobs=1)
    store, read, publish, slots, written = grown.store, grown.store.read, grown.store.publish, set(), []

    def reading(table, **options):
        rows = read(table, **options)
        if table in (TWEET, TELLS):
            slots.update(read(table, **options | {"columns": ["slot"]})["slot"])
        return rows

    monkeypatch.setattr(store, "read", reading)
    monkeypatch.setattr(store, "publish", lambda *given: (written.extend(given[4]), publish(*given)))
    grown.analyze(jobs=1)
    assert {slot.hour for slot in slots} == {7}
    assert [part.slot.hour for part in written] == [7]


def test_a_later_slot_settles_whom_earlier_tweets_mean(tmp_path):
    """One tweet answers a tweet that is stored later, and mentions a handle whose spelling comes later too."""
    early = {"id": "e", "time": START, "author": "e", "text": "hello @NEWCOMER", "reply_to": "n"}
    late = {"id": "n", "time": REPLY["time"], "author": "Newcomer", "text": "hello", "reply_to": None}
    tweets = pl.concat([TWEETS, pl.DataFrame([early, late])])
    with Workspace(tmp_path) as workspace:
        for added in (~LATE, LATE):
            workspace.ingest(tweets.filter(added), slot="1h", jobs=1)
        meant = workspace.table("interactions").filter(source="e")
    assert set(meant["target"]) == {"Newcomer"}
    assert "reply" in meant["kind"]


@pytest.mark.parametrize(
    ("change", "options"),
    [
        ({"author": pl.lit(None, pl.String)}, {}),
        ({"author": pl.when(LATE).then("author")}, {}),
        ({"text": pl.when(LATE).then("text").otherwise(pl.format("w{} v{}", "id", "id"))}, {}),
        ({"text": pl.when(~LATE).then("text").otherwise(pl.format("w{} v{}", "id", "id"))}, {}),
        ({}, {"matching": ["ferry OR cider"]}),
        ({}, {"stories": 2}),
    ],
    ids=["no authors", "late authors", "late stories", "early stories", "filters", "a count"],
)
def test_odd_blocks_give_a_result(tmp_path, change, options):
    with Workspace(tmp_path) as workspace:
        workspace.run(TWEETS.with_columns(**change), slot="1h", jobs=1, **options)
        assert workspace.stories()["tweets"].sum() == tweet_stories(workspace, "main").height > 0


def test_the_cache_may_be_deleted(grown, tmp_path):
    shutil.rmtree(grown.folder / CACHE_FOLDER)
    grown.run(TWEETS.filter(LATE), jobs=1)
    with Workspace(tmp_path / "once") as once:
        once.run(TWEETS, slot="1h", jobs=1)
        assert_same_stories(grown, once)


def test_profiles_wait_for_their_first_use(grown):
    grown.run(TWEETS.filter(LATE), jobs=1)
    assert grown.store.read(PROFILE).is_empty()
    assert grown.authors()["tweets"].sum() == TWEETS.height
    assert grown.store.read(PROFILE)["tweets"].sum() == TWEETS.height


def test_a_merge_holds_as_the_run_grows_and_can_be_undone(grown):
    ferry, cider = (holding(grown, word)["story"] for word in ("ferry", "cider"))
    grown.label(ferry, "Both", merge=cider)
    grown.run(TWEETS.filter(LATE), jobs=1)
    both = grown.stories().filter(label="Both").row(0, named=True)
    assert both["tweets"] == tweet_stories(grown, "main", [both["story"]]).height == 481
    grown.undo(both["story"])
    assert tweet_stories(grown, "main")["story"].value_counts()["count"].sort().to_list() == [60, 240, 241]


def test_erasure_reaches_the_cache(grown):
    def cached():
        files = (grown.folder / CACHE_FOLDER).rglob("*.arrow")
        return "".join(pl.read_ipc(path).select(pl.selectors.string()).write_json() for path in files)

    assert '"harbour17"' in cached()
    grown.erase(authors=["harbour17"], jobs=1)
    assert '"harbour17"' not in cached()
    assert '"harbour18"' in cached()


def test_an_erasure_elsewhere_reaches_the_cache(grown, tmp_path):
    """A backup gets it by `copy`. Another folder of a shared workspace finds it when it next writes."""
    cache, backup = grown.folder / CACHE_FOLDER, tmp_path / "backup"
    grown.copy(backup)
    shutil.copytree(cache, backup / CACHE_FOLDER)
    grown.erase(authors=["harbour17"], jobs=1)
    shutil.rmtree(cache)
    shutil.copytree(backup / CACHE_FOLDER, cache)
    with grown.writing():
        assert not cache.exists()
    grown.copy(backup)
    assert not (backup / CACHE_FOLDER).exists()


def test_a_copy_has_every_block(grown, tmp_path):
    grown.copy(tmp_path / "copy")
    with Workspace(tmp_path / "copy") as copied:
        assert_same_stories(copied, grown)


def test_the_demo_keeps_its_rumour_and_its_camps(demo_en, tmp_path, monkeypatch):
    """Half of the authors are in the sample, and the camps that those show are applied to the rest."""
    monkeypatch.setattr("topictide.core.bundles.BLOCK_TWEETS", 700)
    monkeypatch.setattr("topictide.core.bundles.WHOLE_TWEETS", 3_500)
    monkeypatch.setattr("topictide.topics.camps.evidence.WHOLE_TWEETS", 200)
    monkeypatch.setattr("topictide.topics.camps.evidence.SAMPLE_TWEETS", 3_000)
    with Workspace(tmp_path) as workspace:
        workspace.demo(lang="en", jobs=1)
        rumour, correction = holding(workspace, "umbrella"), holding(workspace, "false")
        assert rumour["onset"] < correction["onset"]
        camps, members = (workspace.store.read(table, run="main") for table in (CAMP, MEMBER_OF))
    whole = demo_en.store.read(MEMBER_OF, run="main")
    assert camps["authors"].sum() == members.height
    pairs = whole.join(members, on="author").group_by("camp", "camp_right").len()
    assert pairs["len"].top_k(2).sum() > 0.9 * max(whole.height, members.height)
