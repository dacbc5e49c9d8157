"""The query language, `search`, and the other commands that take a query."""

import json
import re
import unicodedata
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topictide import TopictideError, Workspace
from topictide.demo import story
from topictide.queries.search import find
from topictide.queries.search.texts import SIEVED_SEARCHES
from topictide.studies.spread.subjects import subject_counts

START = datetime(2031, 5, 1, 9, tzinfo=UTC)
POSTS = [
    ("heron", "en", "red", "10", "An own goal by Okafor! #Derby"),
    ("heron", "en", "red", "2.0", "Two goals, on our own pitch @Harbour_FC"),
    ("otter", "en", "blue", "300", "@harbour_fc the harbour is flooding 🔥🇫🇷"),
    ("otter", "en", "Light blue", "", "The Floods at the harbour don’t stop, derby off 👍🏽"),
    ("stoat", "es", "blue", "2", "Los incendios no dejaron heridos en la ciudad 🇩🇫🇷🇺"),
    ("stoat", "ja", "red", "5", "有害物質が漏れて電車が動きません #地震速報"),
    ("vole", "ja", "red", "5", "ﾃﾞﾏです。電車は動かない。Okaforも来ない"),
    ("vole", "zh", "blue", "5", "图书馆因为停电关闭[蜡烛]"),
    ("shrew", "ar", "blue", "5", "الأمطار في المدرسة"),
    ("shrew", "en", "blue", "5", "c++ at 14:30 for $BTC, btc and 5,000 at the Bank of England"),
    ("shrew", "de", "blue", "5", "die Häuser in der Stadt"),
]


def table(posts):
    frame = pl.DataFrame(
        posts, ["author", "lang", "team", "score", "text"], orient="row", infer_schema_length=None
    )
    times = [START + timedelta(minutes=30 * place) for place in range(frame.height)]
    return frame.with_columns(id=pl.int_range(pl.len()).cast(pl.String), time=pl.Series(times))


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("search")) as workspace:
        (workspace.folder / "terms.txt").write_text("bank of england")
        (workspace.folder / "synonyms.txt").write_text("harbour, port")
        workspace.ingest(table(POSTS), keep=["team", "score"], slot="1h", jobs=1)
        yield workspace


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("goal", [0, 1]),
        ("own goal", [0, 1]),
        ('"own goal"', [0]),
        ("“OWN   goal”", [0]),
        ('"own goals"', []),
        ("goal -okafor", [1]),
        ("flooded", [2, 3]),
        ("floo*", [2, 3]),
        ("floo", []),
        ("okafor", [0, 6]),
        ("pitch OR derby off", [1, 3]),
        ("(pitch OR derby) AND goal", [0, 1]),
        ("pitch, incendio", [1, 4]),
        ("-(the OR lang:ja) -from:shrew -from:heron", [4, 7]),
        ("derby", [0, 3]),
        ("#derby", [0]),
        ("＃地震速報", [5]),
        ("#地震", []),
        ("@HARBOUR_FC", [1, 2]),
        ("@harbour", []),
        ("port", [2, 3]),
        ('"floods at the harbour don\'t"', [3]),
        ("HÄUSER", [10]),
        ("don't", [3]),
        ("c++ 14:30 5,000 $btc", [9]),
        ("Bank of England", [9]),
        ("🔥", [2]),
        ("👍", [3]),
        ("🇫🇷", [2]),
        ("物質", [5]),
        ("動かない", [5, 6]),
        ('"動かない"', [6]),
        ("デマ", [6]),
        ("书馆", [7]),
        ("[蜡烛]", [7]),
        ("امطار مدرسة", [8]),
        ("haus", [10]),
        ("from:@Heron", [0, 1]),
        ("lang:jpn", [5, 6]),
        ("since:2031-05-01T09:30 until:2031-05-01_10:30:00_UTC", [1, 2]),
        ("TEAM:Red lang:en", [0, 1]),
        ('team:"light blue"', [3]),
        ("score:2", [1, 4]),
        ("score:>=10", [0, 2]),
        ('score:""', [3]),
        ("https://example.org/a", []),
    ],
)
def test_what_a_query_finds(small, query, rows):
    with Workspace(small.folder) as workspace:
        found, *later = (workspace.search(query) for _ in range(SIEVED_SEARCHES + 1))
    assert all(own.equals(later[-1][name]) for name, own in found.items())
    assert found.matches["text"].to_list() == [POSTS[row][-1] for row in rows]
    assert (found.tweets, found.authors) == (len(rows), len({POSTS[row][0] for row in rows}))
    assert found.volume["tweets"].sum() == found.top_authors["tweets"].sum() == len(rows)


def test_it_says_how_it_read_the_query(small):
    assert small.search('port OR "own goal" -#derby 物質 team:red').reading == (
        'the word "port" in any inflection, with the synonyms of "harbour" or (the exact phrase "own goal" '
        'and not the hashtag #derby and the characters "物質" and team is "red")'
    )


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (" ", "empty"),
        ('"own goal', "quotation mark"),
        ("(goal", "not closed"),
        ("goal)", "not open"),
        ("goal OR", "ends where"),
        ("OR goal", "before OR"),
        ("from: heron", "nothing straight after from:"),
        ('""', "cannot be searched"),
        ("party:red", "team"),
        ("lang:klingon", "no language"),
        ("since:soon", "soon"),
        ("story:3", "not the id of a story"),
        ("concept:ferry", "thesaurus"),
        ("(" * 2000, "too deeply"),
    ],
    ids=lambda value: value[:16],
)
def test_a_bad_query_names_its_fault(small, query, message):
    with pytest.raises(TopictideError, match=message):
        small.search(query)


@given(st.text(max_size=12) | st.text('ab "()-:,#@*\\[.雨い\ud800', max_size=10))
def test_any_query_is_answered_or_refused(small, query):
    try:
        found = small.search(query)
    except TopictideError as error:
        assert "\n" in str(error)
    else:
        assert found.matches.height == found.tweets


def test_matches_in_context_paged_and_written(small, tmp_path):
    pages = [small.search("flood OR goal", limit=3, page=page).matches for page in (1, 2, 3)]
    assert [page.height for page in pages] == [3, 1, 0]
    assert pages[0].select("before", "match", "after").row(1) == (
        "Two ",
        "goals",
        ", on our own pitch @Harbour_FC",
    )
    small.search("flood OR goal", limit=1, output=tmp_path / "all.parquet")
    assert pl.read_parquet(tmp_path / "all.parquet").equals(pl.concat(pages))
    assert pl.concat(find(small, "goal").rows(["author"]))["author"].to_list() == ["heron", "heron"]


def test_the_command(small, cli):
    printed = json.loads(cli("search", "goal", "-w", small.folder, "--format", "json").stdout)
    assert (printed["tweets"], printed["authors"], len(printed["matches"])) == (2, 1, 2)
    assert "An own «goal» by" in cli("search", "goal", "-w", small.folder).stdout


def test_a_running_process_sees_new_and_erased_tweets(small, workspace_copy):
    with workspace_copy(small) as workspace:
        assert workspace.search("goal").tweets == 2
        workspace.ingest(
            table([("vole", "en", "red", "1", "a late goal")]).with_columns(id=pl.lit("99")), jobs=1
        )
        assert workspace.search("goal").tweets == 3
        workspace.erase(authors=["heron"], jobs=1)
        assert workspace.search("goal").matches["text"].to_list() == ["a late goal"]


def test_a_run_on_one_group(small, workspace_copy):
    with workspace_copy(small) as workspace:
        workspace.analyze(matching='team:red lang:en OR "stop, derby"', jobs=1)
        analysed = workspace.table("assignments").drop_nulls("topic")
        assert sorted(analysed["tweet"]) == ["0", "1", "3"]


@pytest.fixture(scope="module", params=["embedded", "neo4j"])
def mixed(request, tmp_path_factory):
    """The two demos' kinds of tweet and the awkward ones above, on each store."""
    with Workspace(tmp_path_factory.mktemp("mixed")) as workspace:
        if request.param == "neo4j":
            servers = request.getfixturevalue("running_servers")
            servers.empty()
            workspace.init(graph=servers.graph, catalog=servers.catalog)
        texts = [text for lang in ("en", "ja") for text in story(lang, tweets=150).tweets["text"]]
        posts = [("heron", None, "red", "1", text) for text in texts] + POSTS
        workspace.ingest(table(posts), slot="1d", jobs=1)
        yield workspace, workspace.table("tweets")


@given(st.data())
def test_every_stored_word_finds_itself(mixed, data):
    workspace, tweets = mixed
    word = data.draw(st.sampled_from(tweets["words"].explode().drop_nulls().unique().sort().to_list()))
    holding = tweets.filter(pl.col("words").list.contains(word))
    with Workspace(workspace.folder) as fresh:
        sieved = find(fresh, word).tweets
    assert set(holding["key"]) <= set(sieved["id"]) and sieved.equals(find(workspace, word).tweets)


@settings(max_examples=80)
@given(st.data())
def test_phrase_counts_equal_a_scan(mixed, data):
    workspace, tweets = mixed
    texts = [unicodedata.normalize("NFKC", text).lower() for text in tweets["text"]]
    runs = [run for text in texts for run in re.findall("[a-z]+(?: [a-z]+)+|[ぁ-ヺ一-鿿]+", text)]
    run = data.draw(st.sampled_from(runs))
    parts, space = (run.split(), " ") if run.isascii() else (list(run), "")
    start = data.draw(st.integers(0, len(parts) - 1))
    phrase = space.join(parts[start : start + data.draw(st.integers(1, 4))])
    pattern = re.compile(rf"\b{phrase}\b" if space else phrase, re.ASCII)
    assert find(workspace, f'"{phrase}"').tweets.height == sum(bool(pattern.search(text)) for text in texts)


@pytest.mark.parametrize(("demo", "query"), [("demo_en", '"the rain" -fire'), ("demo_ja", "物質")])
def test_every_command_counts_the_same_tweets(request, demo, query):
    workspace = request.getfixturevalue(demo)
    found = workspace.search(query)
    assert found.tweets > 30
    assert workspace.entity(query).periods["tweets"].sum() == found.tweets
    assert np.nansum(subject_counts(workspace, query).values) == found.tweets
    topics = workspace.lifecycle(query).join(found.volume, on="slot")
    assert topics.height and (topics["word_tweets"] == topics["tweets_right"]).all()


def test_stories(demo_en, workspace_copy):
    id, size = demo_en.stories().select("story", "tweets").row(0)
    assert demo_en.search(f"story:{id}").stories.select("story", "tweets", "share").rows() == [(id, size, 1)]
    with workspace_copy(demo_en) as workspace:
        with pytest.raises(TopictideError, match="own stories"):
            workspace.analyze(matching=f"story:{id}", jobs=1)
        workspace.analyze(run="part", matching=f"story:{id}", jobs=1)
        assert 0.9 * size <= workspace.topics(run="part")["tweets"].sum() <= size
