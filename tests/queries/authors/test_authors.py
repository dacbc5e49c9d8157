import json

import numpy as np
import polars as pl
import pytest

from graphstore.schema.corpus import TWEET
from tests.fixtures.authors import table, write_conversation
from topictide import TopictideError, Workspace
from topictide.queries.authors.voices import voices

WORDS = ["harbour", "ferry", "storm", "bridge", "market", "school", "garden"]
WORDS += ["river", "winter", "ticket", "museum", "bakery", "signal", "tunnel"]
RING = [f"ring{number}" for number in range(6)]


def planted():
    """Four days of people, of fans who shout and retweet together, of a ticker, a clock and a ring."""
    rng = np.random.default_rng(0)

    def sentence():
        return " ".join(rng.choice(WORDS, 7))

    def daytime(count):
        return (rng.integers(0, 4, count) * 1440 + rng.integers(480 * 60, 1320 * 60, count) / 60).tolist()

    rows = [(minute, f"person{number}", sentence()) for number in range(20) for minute in daytime(30)]
    for number, minute in enumerate(daytime(12)):
        for fan in range(30):
            rows += [
                (minute, f"fan{fan}", "GOAL!!! #derby"),
                (minute + 9.3, f"fan{fan}", f"RT @club: {WORDS[number]} wins the derby"),
            ]
    for minute in daytime(8):
        text = sentence()
        rows += [(minute + rng.integers(20) / 60, name, text) for name in RING]
    rows += [(minute, "ticker", f"Copper now trades at ${rng.integers(9000)}") for minute in daytime(40)]
    rows += [(day * 1440 + hour * 60, "clock", sentence()) for day in range(4) for hour in range(9, 17)]
    return table(*rows)


@pytest.fixture(scope="module")
def accounts(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("accounts")) as workspace:
        workspace.ingest(planted(), slot="1d", jobs=1)
        yield workspace


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("talk")
    with Workspace(folder / "workspace") as workspace:
        workspace.ingest(
            write_conversation(folder / "posts.jsonl"), table((300, "otter", "@otter and more")), jobs=1
        )
        yield workspace


def test_templates_clocks_and_rings_are_marked_with_their_reasons_and_fans_are_not(accounts):
    reasons = dict(accounts.authors(automated=True).select("author", "reasons").rows())
    assert reasons.keys() == {"ticker", "clock", *RING}
    assert "40 of its 40 posts follow a template" in reasons["ticker"]
    assert "31 of the 31 gaps between its posts are multiples of 60 min" in reasons["clock"]
    assert "8 times it posted the same text or link as others of group 1" in reasons["ring0"]


def test_only_the_ring_is_a_group(accounts):
    (group,) = accounts.coposting_groups().to_dicts()
    assert (group["members"], group["pairs"], group["tweets"], group["together"]) == (RING, 15, 48, 48)
    assert group["example"] in accounts.author("ring0").tweets["text"]


def test_times_rounded_to_days_prove_nothing(fresh):
    workspace = fresh()
    workspace.ingest(planted().with_columns(pl.col("time").dt.truncate("1d")), jobs=1)
    assert workspace.coposting_groups().is_empty()
    assert "clock" not in workspace.authors(automated=True)["author"]


def test_a_run_can_leave_out_the_marked_accounts_as_they_are_now(accounts, workspace_copy):
    def analysed():
        workspace.analyze(exclude_automated=True, jobs=1)
        return set(workspace.table("assignments").join(workspace.table("tweets"), on="key")["author"])

    with workspace_copy(accounts) as workspace:
        assert set(workspace.table("tweets")["author"]) - analysed() == {"ticker", "clock", *RING}
        stored = workspace.authors().drop("stories", "camp")
        assert stored.equals(accounts.authors().drop("stories", "camp"))
        workspace.ingest(
            table(*((6000 + 10 * step, "person0", f"{WORDS[step % 14]} report") for step in range(140))),
            jobs=1,
        )
        assert "person0" in workspace.authors(automated=True)["author"]
        assert "person0" not in analysed()


def test_the_table_counts_what_others_do_to_an_author(talk):
    columns = (
        "name",
        "tweets",
        "retweets",
        "retweeted",
        "quoted",
        "replied",
        "repliers",
        "mentioned",
        "followers",
    )
    assert talk.authors().select(columns).rows() == [
        ("otter", 3, 1, 0, 0, 0, 0, 0, 1020),
        ("Vole", 2, 0, 0, 0, 0, 0, 1, 1030),
        ("heron", 1, 0, 1, 1, 1, 1, 0, 1010),
        ("quietzq", 0, 0, 0, 0, 1, 1, 1, None),
    ]
    assert talk.authors(sort="pagerank", limit=1)["name"].item() == "quietzq"


def test_a_search_counts_only_its_own_tweets(talk):
    assert talk.authors(search="ask").select("name", "tweets", "replied", "retweeted").rows() == [
        ("otter", 1, 0, 0),
        ("heron", 0, 1, 0),
        ("Vole", 0, 0, 0),
    ]


@pytest.mark.parametrize("name", ["101", "heron", "@HERON"])
def test_one_author_is_found_by_id_or_handle(talk, name):
    heron = talk.author(name)
    assert heron.referred_to_by.drop("author").rows() == [("otter", 1, 0, 1, 0), ("Vole", 0, 1, 0, 0)]
    assert heron.domains.rows() == [("harbour.example", 1)]


def test_an_unknown_author_is_an_error(talk):
    with pytest.raises(TopictideError, match="No author has the id or handle 'nobody'"):
        talk.author("nobody")


def test_a_storys_authors_add_up_to_the_story(demo_en):
    story = demo_en.stories().row(0, named=True)
    authors = demo_en.authors(story=story["story"]).filter(pl.col("tweets") > 0)
    assert (authors.height, authors["tweets"].sum()) == (story["authors"], story["tweets"])
    told = demo_en.author(authors["author"][0], limit=100).stories
    assert told.height == authors["stories"][0]
    assert told.filter(story=story["story"])["tweets"].item() == authors["tweets"][0]


def test_voices_name_the_source_its_amplifiers_and_its_link(talk):
    found = voices(talk, talk.store.read(TWEET), 10)
    assert found["earliest"]["author_name"][0] == "heron"
    assert found["sources"].select("author_name", "relays", "relayers").row(0) == ("heron", 2, 2)
    assert found["amplifiers"]["author_name"].to_list() == ["Vole", "otter"]
    assert found["links"].select("domain", "tweets").rows() == [("harbour.example", 2)]
    assert found["concentration"]["effective_authors"].item() == pytest.approx(36 / 14, abs=1e-3)


def test_a_corpus_without_authors_has_empty_tables(fresh):
    workspace = fresh()
    workspace.ingest(table((0, None, "the ferry stops")).drop("author"), jobs=1)
    assert workspace.authors().is_empty()
    assert voices(workspace, workspace.store.read(TWEET), 10)["concentration"]["authors"].item() == 0


def test_the_command_prints_each_form(accounts, cli):
    folder = accounts.folder
    assert "multiples of 60 min" in cli("authors", "clock", "-w", folder).stdout
    assert json.loads(cli("authors", "--groups", "-w", folder, "--format", "json").stdout)[0]["names"] == RING
    assert "do not go together" in cli("authors", "clock", "--groups", "-w", folder, status=1).stderr


def test_a_real_rumour_begins_with_its_first_post_and_its_denial_is_relayed_most(fresh, data):
    workspace = fresh()
    workspace.run(data / "events" / "prince-toronto.json.gz", jobs=1)
    shown = workspace.show(workspace.stories()["story"][0], limit=3)
    assert f"{shown.earliest['time'][0]:%d %H:%M}" == "03 22:29"
    assert "04 19:42" in shown.sources["time"].dt.strftime("%d %H:%M")
