"""The queries of docs/cypher.md, against the story that the demo plants."""

from collections import defaultdict
from pathlib import Path

import polars as pl
import pytest

from graphstore.schema.camps import CHALLENGES
from tests.server.cookbook import RECIPES
from topictide.demo import story

TOLD = story("en")
TRUTH = TOLD.tweets
RUMOUR = TRUTH.filter(story="rumour")
DENIAL = TOLD.links.filter(kind="rival")["time"].item()


@pytest.fixture(scope="module")
def ask(served_demo):
    return lambda title, **given: served_demo.cypher(RECIPES[title], {"run": "main", **given})


@pytest.fixture(scope="module")
def placed(demo_en):
    """Each tweet's planted story beside the topic and lineage that it was given."""
    topics = demo_en.topics().select("topic", "lineage", "slot")
    return TRUTH.join(demo_en.table("assignments"), left_on="id", right_on="tweet").join(topics, on="topic")


@pytest.fixture(scope="module")
def stories(placed):
    """The story that most tweets of a topic or a lineage tell."""
    commonest = pl.col("story").mode().sort().first()
    return {
        id: name for key in ("topic", "lineage") for id, name in placed.group_by(key).agg(commonest).rows()
    }


def main(placed, name, key):
    """Return the topic or lineage that holds most of a story."""
    return placed.filter(story=name)[key].mode().sort()[0]


def test_every_recipe_has_a_test():
    source = Path(__file__).read_text(encoding="utf-8")
    assert len(RECIPES) >= 15
    assert [title for title in RECIPES if f'"{title}"' not in source] == []


def test_largest_lineages(ask, stories):
    found = {stories[lineage] for lineage in ask("The largest lineages")["lineage"]}
    assert found >= {"rumour", "correction", "food", "cats"}


def test_topics_at_a_time(ask, stories):
    rows = ask("The topics at a time", time="2021-10-12T11:10Z")
    assert {stories[topic] for topic in rows["topic"]} == {"food", "cats", "match"}


def test_tweets_of_a_topic(ask, placed):
    topic = main(placed, "rumour", "topic")
    rows = ask("All tweets of a topic, ranked", topic=topic)
    assert set(rows["tweet"]) == set(placed.filter(topic=topic)["id"])
    assert set(rows["tweet"][:20]) <= set(RUMOUR["id"])


def test_ancestors(ask, placed, stories):
    rows = ask("The ancestors of a topic", topic=placed.filter(story="utilities")["topic"].max())
    assert {stories[topic] for topic in rows["topic"]} >= {"power", "water"}
    assert "cats" not in {stories[topic] for topic in rows["topic"]}


def test_splits(ask, stories):
    found = [
        (stories[topic], {stories[child] for child in children})
        for topic, _, children in ask("Where topics split").rows()
    ]
    assert ("travel", {"trains", "roads"}) in found


def test_merges(ask, stories):
    found = [
        (stories[topic], {stories[parent] for parent in parents})
        for topic, _, parents in ask("Where topics merge").rows()
    ]
    assert ("utilities", {"power", "water"}) in found


def test_first_authors(ask, placed):
    rows = ask("Who posted first in a lineage", lineage=main(placed, "rumour", "lineage"))
    assert RUMOUR.select("author", "time").row(0) in rows.select("author", "time").rows()


def test_busiest_authors(ask, placed):
    rows = ask("Who posted most in a lineage", lineage=main(placed, "rumour", "lineage"))
    assert rows["author"][0] in RUMOUR["author"].mode()


def test_most_retweeted(ask, placed):
    rows = ask("The most retweeted tweets of a lineage", lineage=main(placed, "rumour", "lineage"))
    assert rows["tweet"][0] in RUMOUR["retweet_of"].drop_nulls().mode()


def test_authors_who_moved_to_a_rival(ask, placed, served_demo, stories):
    pairs = served_demo.cypher(
        "MATCH (t:Topic {run: 'main'})-[:RIVALS]-(r) RETURN t.id, r.id ORDER BY t.id"
    ).rows()
    topic = next(one for one, other in pairs if (stories[one], stories[other]) == ("rumour", "correction"))
    found = set(ask("Authors who moved from a topic to its rival", topic=topic)["author"])
    converts = set(RUMOUR["author"]) & set(TRUTH.filter(story="correction")["author"])
    assert len(found & converts) >= 0.8 * len(found | converts)


def test_replies(ask, stories):
    replying, answered, _ = ask("Lineages that reply to each other").row(0)
    assert (stories[replying], stories[answered]) == ("correction", "rumour")


def test_an_authors_path(ask):
    author = RUMOUR["author"][0]
    rows = ask("An author's path through the topics", author=author)
    assert rows["time"].to_list() == TRUTH.filter(author=author)["time"].to_list()


def test_a_words_use(ask):
    holding = TRUTH.filter(pl.col("text").str.contains(r"(?i)\bhoax\b"))
    planted = holding.group_by(pl.col("time").dt.truncate(TOLD.slot)).len().sort("time")
    assert ask("A word's use over time", word="hoax").select("slot", "tweets").rows() == planted.rows()


def test_a_words_neighbours(ask):
    rows = ask("A word's neighbours before and after a date", word=TOLD.company, time=DENIAL.isoformat())
    counts = {word: (before, after) for word, before, after in rows.rows()}
    assert counts["hoax"][0] == 0 < counts["hoax"][1]
    assert counts["fire"][0] > counts["fire"][1]


def test_lineages_of_a_word(ask, stories):
    rows = ask("The lineages in which a word leads", word=TOLD.company)
    assert {stories[lineage] for lineage in rows["lineage"]} == {"fire", "rumour", "correction"}


def test_first_users_of_a_word(ask):
    author, first, _ = ask("Who used a word first", word="hoax").row(0)
    assert first == DENIAL
    assert author in TRUTH.filter(story="correction")["author"]


def test_bridges(ask, demo_en):
    camps = dict(demo_en.table("authors").drop_nulls("camp").select("author", "camp").rows())
    contacts = defaultdict(lambda: defaultdict(set))
    for pair in demo_en.table("interactions").select("source", "target").rows():
        for bridge, member in (pair, pair[::-1]):
            if member in camps and member != bridge:
                contacts[bridge][camps[member]].add(member)
    weaker = {bridge: min(map(len, own.values())) for bridge, own in contacts.items() if len(own) > 1}
    rows = ask("Authors who bridge two camps")
    assert rows["weaker"].to_list() == sorted(weaker.values(), reverse=True)[:10] != []
    assert all(weaker[author] == count for author, count in rows.select("author", "weaker").rows())


def test_authors_who_moved_to_the_correction(ask, placed):
    lineages = {name: main(placed, name, "lineage") for name in ("rumour", "correction")}
    found = set(ask("Who moved from the rumour to the correction", **lineages)["author"])
    converts = set(RUMOUR["author"]) & set(TRUTH.filter(story="correction")["author"])
    assert len(found & converts) >= 0.8 * len(found | converts)


def test_family_tree(ask, demo_en, placed, stories):
    told = demo_en.table("assignments").filter(lineage=main(placed, "trains", "lineage"))["story"].mode()[0]
    links = ask("A story's family tree", story=told).select("parent", "child").rows()
    assert ("travel", "trains") in [(stories[parent], stories[child]) for parent, child in links]


def test_debunkers(ask, served_demo):
    served_demo.claims()
    claim = served_demo.store.read(CHALLENGES).filter(kind="denial", via="reply")["claim"].mode().min()
    rows = ask("From a claim's source to its debunkers", claim=claim)
    chains = rows.filter(pl.col("steps").list.contains("REPLIES_TO"))
    assert chains.height and set(chains["denial"]) <= set(TRUTH.filter(story="correction")["text"])
    assert set(chains["start"]) <= set(RUMOUR["id"])
    assert (chains["authors"].list.last() == chains["debunker"]).all()
    assert (rows["from_source"] == (rows["start"] == claim)).all()
