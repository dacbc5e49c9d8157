import json
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from graphstore.schema.camps import CHALLENGES, CLAIM
from topictide import TopictideError, Workspace
from topictide.queries.stories import tweet_stories
from topictide.topics.rivals.cues import built_in_cues

START = datetime(2024, 3, 5, 9, tzinfo=UTC)
RUMOUR = "The Harwick bridge has collapsed into the river"
POSTS = [
    ("source", "ann", RUMOUR, {}),
    ("r1", "bob", f"RT @ann: {RUMOUR}", {"retweet_of": "source"}),
    ("copy", "cat", RUMOUR, {}),
    ("ask", "dan", "Is this true?", {"reply_to": "source"}),
    ("sad", "eve", "Terrible, no doubt about it", {"reply_to": "source"}),
    ("deny", "fay", "Old photo, this is fake", {"quote_of": "source"}),
    ("repeat", "gus", "Reports that the Harwick bridge collapsed are false", {}),
    ("r2", "bob", "RT @gus: Reports that the Harwick bridge collapsed are false", {"retweet_of": "repeat"}),
    ("r3", "hal", f"RT @ann: {RUMOUR}", {"retweet_of": "source"}),
    ("other", "ivy", "Those fake flowers look lovely in the window", {}),
]


def at(minute):
    return START + timedelta(minutes=minute)


@pytest.fixture
def ingested(fresh):
    """Posts are a minute apart."""

    def ingest(posts=POSTS):
        rows = [
            {"id": id, "time": at(minute), "author": author, "text": text} | more
            for minute, (id, author, text, more) in enumerate(posts)
        ]
        workspace = fresh()
        workspace.ingest(pl.DataFrame(rows), slot="1h", jobs=1)
        return workspace

    return ingest


def test_a_claim_counts_its_relays_and_challenges(ingested):
    workspace = ingested()
    evidence = workspace.claim("source")
    row = evidence.claim.row(0, named=True)
    assert (row["relays"], row["relays_before"], row["relays_after"]) == (6, 4, 2)
    assert (row["first_challenge"], row["first_challenge_tweet"], row["top_challenge_tweet"]) == (
        at(5),
        "deny",
        "repeat",
    )
    assert (row["spreaders"], row["switched"]) == (4, 1)
    assert row["challenged"] == pytest.approx((1 + 0.5 + 0.25) / (3 + 0.25 + 25), abs=1e-6)
    assert evidence.challenges.select("tweet", "kind", "via", "cue", "relays").rows() == [
        ("repeat", "denial", "repeat", "false", 1),
        ("deny", "denial", "quote", "fake", 0),
        ("ask", "question", "reply", "is this true", 0),
    ]
    assert evidence.switched.select("author", "time").rows() == [("bob", at(7))]
    assert evidence.course.select(pl.sum("relays", "challenges")).row(0) == (6, 4)
    assert workspace.claims().select("tweet", "challenges").rows() == [("source", 3), ("repeat", 0)]


def test_a_source_that_is_not_stored_is_known_by_its_retweets(ingested):
    row = ingested(POSTS[1:2] + POSTS[3:]).claims().row(0, named=True)
    assert (row["tweet"], row["stored"], row["relays"], row["challenges"]) == ("source", False, 5, 3)
    assert row["author"] != "bob"


@pytest.mark.parametrize(
    ("claim", "answer"),
    [
        ("El puente de Harwick se ha caído al río", "Es un bulo"),
        ("ホシナギ石油の爆発で有害物質が雨と一緒に降る", "それはデマです"),
        ("明天晚上河源大桥附近将发生大地震", "这是谣言，别信"),
    ],
)
def test_each_language_has_cues(ingested, claim, answer):
    workspace = ingested([("a", "ann", claim, {}), ("b", "bob", answer, {"reply_to": "a"})])
    assert workspace.claims().select("tweet", "first_challenge_text").rows() == [("a", answer)]


@pytest.mark.parametrize(
    ("text", "cues"),
    [
        ("FAKED! #hoax", ["fake", "hoax"]),
        ("Source ?", ["source?"]),
        ("It is not fake, says @fake_news http://a.example/false", []),
        ("She believes the supplier", []),
        ("オンデマンド", []),
        ("真的假的", ["真的假的"]),
    ],
)
def test_cues_match_whole_words_and_have_exceptions(text, cues):
    assert built_in_cues().found(pl.Series([text])).item().to_list() == cues


@pytest.mark.parametrize(("order", "challenged"), [("aabb", 2), ("aab", 0), ("bbaa", 0), ("baba", 0)])
def test_a_bare_negation_counts_only_if_it_is_news(ingested, order, challenged):
    texts = {"a": "Tessaro will perform at Harwick hall", "b": "Tessaro will not perform at Harwick hall"}
    endings = "tonight", "today", "soon", "later"
    posts = [(f"t{n}", f"user{n}", f"{texts[side]} {endings[n]}", {}) for n, side in enumerate(order)]
    assert ingested(posts).claims().height == challenged


@pytest.mark.parametrize(
    ("cues", "challenges"), [(["fake"], 0), (["fake", "fake"], 0), (["fake", "hoax"], 2)]
)
def test_a_loose_repeat_counts_only_beside_another_cue(ingested, cues, challenges):
    claim = "Harwick bridge collapsed river storm night traffic"
    loose = "Harwick bridge river lovely sunset photo postcard market"
    posts = [("a", "ann", claim, {}), ("b", "bob", claim, {}), ("c", "cat", f"{claim} today", {})]
    posts += [("d", "dan", loose, {})]
    posts += [(f"x{n}", f"user{n}", f"{loose} {cue} item{n}", {}) for n, cue in enumerate(cues)]
    assert ingested(posts).claim("a").claim["challenges"].item() == challenges


def test_the_users_cues_apply_at_once(ingested):
    workspace = ingested()
    workspace.claims()
    cues = workspace.folder / "cues.txt"
    cues.write_text("[denial]\nterribl*, !fake\n", encoding="utf-8")
    assert set(workspace.claim("source").challenges["tweet"]) == {"ask", "sad", "repeat"}
    cues.write_text("[denials]\n", encoding="utf-8")
    with pytest.raises(TopictideError, match=r"Line 1 .*\n.*\[denial\]"):
        workspace.claims()


def test_stored_claims_follow_new_and_erased_tweets(ingested):
    workspace = ingested()
    first = workspace.claims()
    assert workspace.store.read(CLAIM).height == 2
    assert_frame_equal(workspace.claims(), first)
    late = {"id": "late", "time": at(30), "author": "joe", "text": "A hoax", "reply_to": "source"}
    workspace.ingest(pl.DataFrame([late]), jobs=1)
    assert workspace.claims()["challenges"][0] == 4
    workspace.erase(authors=["fay"], jobs=1)
    assert "deny" not in workspace.store.read(CHALLENGES)["tweet"]
    assert workspace.claims()["first_challenge"][0] == at(6)


def test_nothing_relayed_is_no_claim(ingested):
    workspace = ingested(POSTS[-1:])
    assert workspace.claims().is_empty()
    assert workspace.table("claims").columns[:5] == [
        "tweet",
        "time",
        "relays",
        "challenged",
        "first_challenge",
    ]
    with pytest.raises(TopictideError, match="not the source of a claim"):
        workspace.claim("other")


def test_the_command_shows_the_demos_rumour(cli, demo_en, workspace_copy, tmp_path):
    workspace = workspace_copy(demo_en)
    top = workspace.claims(sort="challenged").row(0, named=True)
    assert "toxic" in top["text"]
    story = tweet_stories(workspace, "main").filter(tweet=top["tweet"])["story"].item()
    assert top["tweet"] in workspace.claims(story)["tweet"]
    assert workspace.claims(story).height < workspace.claims().height
    figure = tmp_path / "claim.svg"
    done = cli("claims", top["tweet"], "-w", workspace.folder, "--format", "json", "--figure", figure)
    assert json.loads(done.stdout)["first_challenge"][0]["text"] == top["first_challenge_text"]
    assert "First denial" in figure.read_text(encoding="utf-8")


def test_the_real_concert_is_denied_by_its_promoter(data, tmp_path):
    workspace = Workspace(tmp_path)
    workspace.ingest(data / "events" / "prince-toronto.json.gz", jobs=1)
    top = workspace.claims(sort="challenged")["tweet"][0]
    evidence = workspace.claim(top)
    assert "19:42" <= f"{evidence.first_challenge['time'][0]:%H:%M}" <= "19:50"
    assert "LiveNationON" not in evidence.switched["author_name"]
