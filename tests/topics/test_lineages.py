from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from graphstore.schema.topics import BECOMES, HAS_AUTHOR, HAS_WORD, LINEAGE, PART_OF, TOPIC
from topictide.demo import Plan, Rivalry, planted
from topictide.topics.lineages import build_lineages
from topictide.topics.linking import REACH, link

START = datetime(2021, 1, 1, tzinfo=UTC)


def topic(words, authors=(), **fields):
    """Describe a topic by its words, repeated for weight, and its authors."""
    return {"tokens": words.split(), "members": list(authors), "tweets": 20, "texts": 20} | fields


def tables(number, topics):
    rows, words, authors = [], [], []
    for rank, given in enumerate(topics):
        name, tokens = f"main/{number:03}/{rank}", given["tokens"]
        top = sorted(set(tokens), key=lambda word: (-tokens.count(word), word))[:100]
        words += [(name, word, tokens.count(word) / len(tokens), place) for place, word in enumerate(top)]
        authors += [(name, str(author), 1.0, place) for place, author in enumerate(given["members"])]
        fields = {"authors": len(given["members"]), "npmi": 0.3, "top_author_share": 0.05, "words": top[:10]}
        rows.append({"id": name, "rank": rank} | fields | given)
    return (
        pl.DataFrame(rows, TOPIC.columns),
        pl.DataFrame(words, HAS_WORD.columns, orient="row"),
        pl.DataFrame(authors, HAS_AUTHOR.columns, orient="row"),
    )


def follow(*slots):
    """Return the LINEAGE, PART_OF and BECOMES rows of slots of topics."""
    parts = [
        [rows.with_columns(slot=pl.lit(START + timedelta(hours=number))) for rows in tables(number, given)]
        for number, given in enumerate(slots)
    ]
    topics, words, authors = map(pl.concat, zip(*parts, strict=True))
    transitions = link(topics, words, authors, fewest=0)
    return (*build_lineages(topics, transitions), transitions)


def events(parts):
    return {name.removeprefix("main/"): happened for name, _, happened in parts.rows() if happened}


RAIN, BALL, VOTE = topic("rain rain cloud storm"), topic("goal goal match team"), topic("vote poll party")


def test_rows_have_the_declared_form():
    found, parts, transitions = follow([RAIN], [BALL, RAIN])
    for table, rows in ((LINEAGE, found), (PART_OF, parts), (BECOMES, transitions)):
        assert rows.schema == pl.Schema(table.columns)
    assert found["id"].to_list() == ["main/000/L0", "main/001/L0"]
    assert transitions.rows() == [("main/000/0", "main/001/1", pytest.approx(1, abs=1e-4), 1.0, None)]


def test_no_topics_one_topic_and_a_topic_without_words():
    assert all(rows.is_empty() for rows in follow([]))
    assert follow([RAIN])[0].select("origin", "fate", "kind").rows() == [("birth", "ongoing", "flash")]
    assert follow([topic("")], [topic("")])[0]["slots"].to_list() == [1, 1]


def test_birth_return_and_end():
    found, parts, _ = follow([RAIN, BALL], [RAIN], [RAIN, BALL], [RAIN])
    assert events(parts) == {"000/0": ["birth"], "000/1": ["birth"], "002/1": ["return", "end"]}
    assert found.select("slots", "tweets", "fate").rows() == [(4, 80, "ongoing"), (2, 40, "end")]


def test_a_gap_in_the_data_is_not_a_pause():
    found, parts, _ = follow([RAIN], *[[]] * (REACH + 5), [RAIN])
    assert len(found) == 1
    assert events(parts) == {"000/0": ["birth"]}


@pytest.mark.parametrize(("pause", "count"), [(REACH - 1, 2), (REACH, 3)])
def test_a_story_returns_within_reach(pause, count):
    assert len(follow([RAIN], *[[BALL]] * pause, [RAIN])[0]) == count


def test_the_closer_part_of_a_split_or_merge_carries_the_lineage():
    mixed = topic("rain rain rain cloud storm goal match team")
    found, parts, _ = follow([mixed], [BALL, RAIN])
    assert found.select("id", "origin").rows() == [("main/000/L0", "birth"), ("main/001/L0", "split")]
    assert events(parts)["001/0"] == ["split"]
    found, parts, _ = follow([BALL, RAIN], [mixed])
    assert found["fate"].to_list() == ["merge", "ongoing"]
    assert events(parts)["001/0"] == ["merge"]


def test_two_stories_keep_their_lineages_through_a_slot_that_mixes_them():
    mixed = topic("rain rain cloud storm goal match team")
    found, parts, _ = follow([RAIN, BALL], [mixed], [BALL, RAIN])
    assert len(found) == 2
    assert parts["lineage"].to_list()[-2:] == ["main/000/L1", "main/000/L0"]


def test_authors_decide_between_topics_with_the_same_words():
    believers, doubters = topic("oil rain toxic", range(20)), topic("oil rain toxic", range(20, 40))
    _, parts, transitions = follow([believers, doubters], [doubters, believers])
    assert parts["lineage"].to_list() == ["main/000/L0", "main/000/L1", "main/000/L1", "main/000/L0"]
    assert transitions["author_overlap"].max() > 0.8


def test_flash_and_stable():
    found, _, _ = follow(*[[RAIN, BALL] if slot in (5, 6) else [RAIN] for slot in range(20)])
    assert found["kind"].to_list() == ["stable", "flash"]


def test_a_story_that_keeps_coming_back_is_stable():
    found, _, _ = follow(*[[RAIN, BALL] if slot % 5 == 0 else [RAIN] for slot in range(30)])
    assert found["kind"].to_list() == ["stable", "stable"]


def test_many_voices_are_more_salient_than_copies_or_one_loud_account():
    copies = topic("free coin claim", range(100, 1100), tweets=1000, texts=3)
    loud = topic("price buy sell", [0], tweets=1000, texts=1000, top_author_share=1.0)
    story = topic("pizza day first", range(1, 51), tweets=60, texts=50)
    found, _, _ = follow(*[[copies, loud, story]] * 2)
    assert found.sort("salience")["id"][-1] == "main/000/L2"


def test_a_passing_story_is_more_salient_than_louder_everyday_chatter():
    chatter = topic("coin price market", range(200), tweets=200, texts=200)
    story = topic("coin pizza day", range(200, 300), tweets=100, texts=100)
    found, _, _ = follow(*[[chatter, story] if slot in (9, 10) else [chatter] for slot in range(30)])
    assert found.sort("salience")["id"][-1] == "main/009/L1"


def test_labels_lead_with_the_words_that_tell_lineages_apart():
    found, _, _ = follow([topic(f"coin {word}") for word in ("pizza", "mining", "wallet")])
    assert found["label"].to_list() == ["pizza · coin", "mining · coin", "wallet · coin"]


def test_row_order_changes_nothing():
    before = tables(0, [topic("rain cloud goal", range(9)), topic("goal match", range(9, 20))])
    after = tables(1, [topic("rain goal", range(5, 15)), topic("match team goal", range(15, 30))])
    both = [
        pl.concat([one.with_columns(slot=0), two.with_columns(slot=1)])
        for one, two in zip(before, after, strict=True)
    ]
    reordered = (rows.reverse().sort("slot", maintain_order=True) for rows in both)
    expected = link(*both, fewest=0)
    assert expected.height
    assert_frame_equal(link(*reordered, fewest=0), expected, check_exact=True)


@pytest.mark.parametrize("common", [0.7, 0.9])
@pytest.mark.parametrize("seed", range(3))
def test_each_planted_story_is_one_lineage(common, seed):
    story = planted(Plan(gaps=2, rivalry=Rivalry(common=common)), seed)
    truth = (
        story.tweets.group_by(pl.col("time").dt.truncate(story.slot), "story")
        .agg(pl.col("text").str.join(" "), pl.col("author").unique())
        .sort("time", "story")
    )
    slots = [
        [topic(*row) for row in rows.select("text", "author").rows()] for rows in truth.partition_by("time")
    ]
    _, parts, _ = follow(*slots)
    order = parts["topic"].str.split("/").list.eval(pl.element().str.zfill(3)).list.join("").arg_sort()
    held = truth.with_columns(parts["lineage"].gather(order)).select("story", "lineage").unique()
    assert held["story"].is_unique().all()
    # Only a split or a merge may pass a lineage from one story to another.
    assert held["lineage"].n_unique() == len(held) - 2
    assert held.filter(pl.col("story").is_in(["rumour", "correction"]))["lineage"].n_unique() == 2
