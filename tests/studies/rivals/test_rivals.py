import json
from datetime import timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from benchmarks.two_camps import START, Scene, generate
from graphstore.schema.rivals import RESEMBLES, RIVALS, TURNS
from topictide import TopictideError, Workspace
from topictide.figures import save
from topictide.figures.rivals import course_figure, words_figure
from topictide.topics.rivals.cues import contradicts, denies
from topictide.words import tokenise


def story_of(workspace, posts, id):
    return workspace.tweets(id).join(posts, on="id")["story"].mode().min()


@pytest.mark.parametrize("settings", [{}, {"method": "lda", "topics": 5}])
def test_the_planted_pair_is_the_only_one(analysed, settings):
    posts = generate(Scene(0.6, authors=100, others=3), seed=1)
    workspace = analysed(posts, **settings)
    (pair,) = workspace.table("rivals").to_dicts()
    assert {story_of(workspace, posts, pair[end]) for end in ("topic", "rival")} == {"rumour", "correction"}
    assert pair["crossed"] < 0.1 * pair["returning"]


def test_a_pair_needs_no_author_who_repeats_within_a_slot(analysed):
    posts = generate(Scene(0.6, slots=4, others=3), seed=1)
    once_in_a_slot = posts.filter(pl.struct("author", pl.col("time").dt.hour()).is_first_distinct())
    assert analysed(once_in_a_slot).rivals().height == 1
    assert analysed(once_in_a_slot.filter(pl.col("time").dt.hour() == 0)).rivals().is_empty()


@pytest.mark.parametrize(
    "author",
    [
        pl.col("author").shuffle(0),
        pl.lit(None, pl.String),
        pl.col("story") + (pl.col("id").str.tail(1) < "5").cast(str),
    ],
    ids=["shuffled", "none", "few"],
)
def test_nothing_is_claimed_without_separate_audiences(analysed, author):
    workspace = analysed(generate(Scene(0.5, slots=2, others=3), seed=1).with_columns(author=author))
    assert workspace.rivals().is_empty()
    assert workspace.table("rivals").columns[:4] == ["topic", "rival", "slot", "score"]


def test_two_languages_are_not_rivals(tmp_path, contested):
    spoken = contested.with_columns(lang=pl.when(story="rumour").then(pl.lit("id")).otherwise(pl.lit("en")))
    workspace = Workspace(tmp_path)
    workspace.ingest(spoken.drop("story"), slot="1h", jobs=1)
    workspace.analyze(jobs=1)
    assert workspace.rivals().is_empty()


@pytest.mark.parametrize("late", [0, 2])
def test_adding_a_slot_gives_what_a_fresh_analysis_does(analysed, contested, late):
    grown, fresh = analysed(contested.filter(pl.col("time").dt.hour() != late)), analysed(contested)
    grown.ingest(contested.drop("story"), jobs=1)
    assert grown.analyze(jobs=1).analysed == 1
    assert fresh.table("rivals").height == 3
    for table in (RESEMBLES, RIVALS, TURNS):
        assert_frame_equal(*(own.store.read(table, run="main") for own in (grown, fresh)), check_exact=True)


def test_the_evidence_of_the_demo(demo_en, tmp_path):
    top = demo_en.rivals().row(0, named=True)
    evidence = demo_en.rivalry(top["rival_lineage"])
    words, course, pair = evidence["words"], evidence["course"], evidence["pair"].row(0, named=True)
    assert top["kind"] == "rivals"
    assert "hoax" in words.filter(side="second", denies=True)["word"]
    assert "veldmere" in words.filter(side="both")["word"]
    assert evidence["tweets"]["side"].value_counts()["count"].to_list() == [10, 10]
    leads = course.filter(pl.col("share") > 0.5)
    assert leads.filter(side="second")["slot"].min() == pair["overtaken"] > leads["slot"].min()
    switcher = evidence["switched"].row(0, named=True)
    own = demo_en.table("tweets").filter(author=switcher["author"], time=switcher["time"])
    assert switcher["to_side"] == "second"
    assert own["id"][0] in demo_en.tweets(top["rival_lineage"])["id"]
    for figure, text in (
        (course_figure(evidence.scale, evidence), "overtakes"),
        (words_figure(evidence), "hoax"),
    ):
        save(figure, tmp_path / "figure.svg")
        assert text in (tmp_path / "figure.svg").read_text(encoding="utf-8")


def test_a_story_stands_for_its_lineages(demo_en):
    top, told = demo_en.rivals().row(0, named=True), demo_en.table("assignments").drop_nulls("story")
    stories = [told.filter(lineage=top[end])["story"].mode().min() for end in ("lineage", "rival_lineage")]
    pair = demo_en.rivalry(top["lineage"], top["rival_lineage"]).pair
    assert demo_en.rivalry(stories[1]).pair.equals(pair) and demo_en.rivalry(*stories).pair.equals(pair)
    with pytest.raises(TopictideError, match="--kind cannot be 'friends'"):
        demo_en.rivals(kind="friends")


def test_a_denial_that_follows_its_story_is_a_turn(analysed):
    posts = generate(Scene(slots=4, authors=60, others=2, camps="one"), seed=2)
    turn = START + timedelta(hours=2)
    denied = (
        ~pl.col("story").str.starts_with("other")
        & (pl.col("time") >= turn)
        & (pl.col("id").str.tail(1) < "6")
    )
    assert analysed(posts).rivals().is_empty()
    workspace = analysed(
        posts.with_columns(text=pl.when(denied).then(pl.col("text") + " hoax").otherwise("text"))
    )
    (pair,) = workspace.rivals().to_dicts()
    assert (pair["kind"], pair["slot"], pair["denial"]) == ("turn", turn, 0)
    evidence = workspace.rivalry(pair["topic"], pair["rival"])
    assert evidence["denials"].select("side", "word").rows() == [("second", "hoax")]
    assert evidence["tweets"].filter(side="second")["text"].str.contains("hoax").all()
    assert evidence["switched"]["time"].min() >= turn
    assert workspace.table("rivals").is_empty()


@pytest.mark.parametrize(("before", "turns"), [("0", 1), ("3", 0)])
def test_talk_that_was_full_of_negation_does_not_turn_by_more(analysed, before, turns):
    posts = generate(Scene(slots=4, authors=150, others=2, camps="one", vocabulary=200, skew=0.5), seed=2)
    tenths = pl.when(pl.col("time") >= START + timedelta(hours=2)).then(pl.lit("9")).otherwise(pl.lit(before))
    negated = ~pl.col("story").str.starts_with("other") & (pl.col("id").str.tail(1) < tenths)
    workspace = analysed(
        posts.with_columns(text=pl.when(negated).then(pl.col("text") + " not").otherwise("text"))
    )
    assert workspace.rivals(kind="turn").height == turns


def test_the_real_concert_turns_to_denial(data, tmp_path):
    workspace = Workspace(tmp_path)
    workspace.ingest(data / "events" / "prince-toronto.json.gz", jobs=1)
    workspace.analyze(jobs=1)
    turn = workspace.rivals(kind="turn").row(0, named=True)
    assert "19:42" <= f"{turn['time']:%H:%M}" <= "19:50"
    switched = workspace.rivalry(turn["topic"], turn["rival"]).switched
    assert set(switched["to_side"]) == {"second"}
    assert "LiveNationON" not in switched["author_name"]


@pytest.mark.parametrize(
    ("text", "lang", "expected"),
    [
        ("They debunked it", "en", (True, True)),
        ("There isn't a show", "en", (False, True)),
        ("Lo desmienten", "es", (True, True)),
        ("デマ情報に注意", "ja", (True, True)),
        ("雨は降らない", "ja", (False, True)),
        ("オンデマンドは危ない", "ja", (False, False)),
    ],
)
def test_words_of_denial_match_the_tokeniser(text, lang, expected):
    words = tokenise(pl.Series([text]), pl.Series([lang]))["words"].explode().to_frame("word")
    assert (
        words.select(a=denies(pl.col("word")).any(), b=contradicts(pl.col("word")).any()).row(0) == expected
    )


def test_a_topic_without_a_rival_says_so(demo_en):
    with pytest.raises(TopictideError, match="has no rival"):
        demo_en.rivalry(
            demo_en.topics(limit=None).filter(pl.col("label").str.contains("tsunami"))["topic"][0]
        )


def test_the_command_lists_pairs_and_shows_one(cli, demo_ja):
    top = json.loads(cli("rivals", "-w", demo_ja.folder, "--format", "json").stdout)[0]
    assert "デマ" in cli("rivals", top["topic"], top["rival"], "-w", demo_ja.folder).stdout


def test_a_pairs_authors_are_people(demo_en):
    pair = demo_en.rivalry(*demo_en.rivals(kind="rivals").select("topic", "rival").row(0)).pair.row(
        0, named=True
    )
    tweets = demo_en.table("tweets").join(demo_en.table("assignments"), on="key")
    first, second = (
        set(tweets.filter(lineage=pair[side])["author"]) for side in ("lineage", "rival_lineage")
    )
    assert (pair["authors"], pair["on_both_sides"]) == (len(first | second), len(first & second))


def test_a_sides_line_breaks_where_it_has_no_slot(demo_en):
    evidence = demo_en.rivalry(*demo_en.rivals(kind="rivals").select("topic", "rival").row(0))
    gapped = evidence.course.filter(pl.col("slot") != evidence.course["slot"].unique().sort()[3])
    lines = course_figure(evidence.scale, {**evidence, "course": gapped})["vconcat"][0]["layer"][0]
    assert {point["stretch"] for point in lines["data"]["values"]} == {0, 1}
