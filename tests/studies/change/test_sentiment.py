import polars as pl
import pytest

from topictide import TopictideError
from topictide.studies.change.lexicons import built_in
from topictide.studies.change.sentiment import Scorer
from topictide.words import tokenise


def scored(text, lang, scorer=None):
    return (
        (scorer or Scorer(built_in()))
        .score(tokenise(pl.Series([text]), pl.Series([lang])))
        .row(0, named=True)
    )


@pytest.mark.parametrize(
    ("lang", "text", "sign", "emotions"),
    [
        ("en", "I loved it", 1, ["joy"]),
        ("en", "I don't love it", -1, None),
        ("en", "never very scared", 1, None),
        ("en", "not good, terrified", -1, ["fear"]),
        ("en", "the table is round", 0, None),
        ("es", "Estoy muy enfadada con ellos", -1, ["anger"]),
        ("es", "La película no es buena", -1, None),
        ("es", "No me gusta nada, qué triste", -1, ["sadness"]),
        ("ja", "とても嬉しかった", 1, ["joy"]),
        ("ja", "全然嬉しくない", -1, None),
        ("ja", "安全ではない", -1, None),
        ("ja", "心配ありません", 1, None),
        ("ja", "ここは危ない", -1, ["fear"]),
    ],
)
def test_negation_and_emotion(lang, text, sign, emotions):
    found = scored(text, lang)
    assert ((found["sentiment"] > 0) - (found["sentiment"] < 0), found["emotions"]) == (sign, emotions)


def test_negation_stays_in_its_text():
    rows = pl.DataFrame({"lang": "en", "words": [["not"], ["good"], []]})
    assert Scorer(built_in()).score(rows)["sentiment"].sign().to_list() == [0, 1, 0]


@pytest.mark.parametrize(("lang", "frame"), [("es", "es que {} en el"), ("ja", "それは{}、だ")])
def test_every_entry_is_a_stored_word(lang, frame):
    words = built_in().filter(lang=lang)["word"]
    stored = tokenise(pl.Series(map(frame.format, words)), pl.Series([lang] * len(words)))["words"]
    assert [(word, own) for word, own in zip(words, stored.to_list(), strict=True) if word not in own] == []


def test_a_language_with_no_lexicon_says_so(ingested, caplog, tmp_path):
    workspace = ingested([["Das Wetter ist heute schrecklich und kalt"]] * 2, lang="de")
    assert workspace.entity("wetter")["periods"]["sentiment"].to_list() == [None, None]
    assert "no sentiment lexicon for de" in caplog.text
    with pytest.raises(TopictideError, match="no sentiment lexicon"):
        workspace.regression()
    (own := tmp_path / "de.csv").write_text("word,valence,emotion\nSchrecklich,-4,Angst\nkalt,-2,\n")
    found = workspace.entity("wetter", lexicon=own)
    assert found["periods"]["sentiment"].to_list() == [-0.75, -0.75]
    assert set(found["emotions"]["emotion"]) == {"angst"}
    own.write_text("a,b\nc,d\n")
    with pytest.raises(TopictideError, match="not a sentiment lexicon"):
        workspace.entity("wetter", lexicon=own)


def test_replies_count_for_the_lineage_that_they_answer(demo_en):
    found, tweets = demo_en.reactions(), demo_en.table("tweets")
    lineage = found["lineages"].sort("replies").row(-1, named=True)
    replies = tweets.filter(pl.col("reply_to").is_in(demo_en.tweets(lineage["lineage"])["id"].implode()))
    replies = Scorer(built_in()).score(replies.filter(pl.col("retweet_of").is_null()))
    assert lineage["replies"] == replies.height > 0
    assert lineage["reply_sentiment"] == pytest.approx(replies["sentiment"].mean(), abs=1e-5)
    assert demo_en.reactions(lineage["lineage"])["slots"].equals(
        found["slots"].filter(lineage=lineage["lineage"])
    )
