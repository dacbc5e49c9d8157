import subprocess
import sys

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topictide.words import Lexicon, tokenise
from topictide.words.memo import Memo

TEXTS = [
    "Explosions at the #refinery, says @acme_oil",
    "@ann Floods are not coming",
    "Los incendios no dejaron heridos en la ciudad",
    "製油所の火災で有害物質は降りません #拡散希望",
    "so sad to hear about the fire...",
    "",
]


def unstated(texts, lexicon=None):
    return tokenise(pl.Series(texts, dtype=pl.String), pl.Series([None] * len(texts)), lexicon or Lexicon())


@pytest.mark.parametrize("texts", [[], [None], [""], TEXTS])
def test_schema(texts):
    frame = unstated(texts)
    assert frame.schema == {"lang": pl.String, "words": pl.List(pl.String), "hashtags": pl.List(pl.String)}
    assert frame.height == len(texts)
    assert frame.null_count().row(0) == (0, 0, 0)


@given(st.lists(st.sampled_from(TEXTS) | st.text() | st.text("aS .#@'雨がタ2-…\n\x01\x03"), max_size=8))
def test_without_slots_a_row_stands_alone(texts):
    lexicon = Lexicon(terms=("s a", "雨"))
    rows = unstated(texts, lexicon).rows()
    assert rows == [unstated([text], lexicon).row(0) for text in texts]
    assert all(word and min(word) >= " " for _, words, _ in rows for word in words)


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("mark", ["RT @ann: ", "RT @ann: RT @bob_2: ", "RT : ", "RT @ann.example.org: "])
def test_a_retweet_reads_as_its_original(read, mark, text):
    assert read(mark + text) == read(text)


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("RT @ann: smoke over the harbour refin…", "harbour"),
        ("smoke over the harbour #refin… https://example.org/a", "harbour"),
        ("RT @ann: smoke over the harbour https://exam…", "harbour"),
        ("RT @ann: " + "smoke over the harbour " * 5 + "refin ...", "harbour"),
        ("smoke over the harbour...", "harbour"),
        ("RT @ann: 製油所の火災について有害物…", "火災"),
        ("今日は一日ずっと働いてとても疲れた…", "疲れる"),
    ],
)
def test_a_cut_word_is_dropped(read, text, last):
    row = read(text)
    assert row["words"][-1] == last
    assert row["hashtags"] == []


@pytest.mark.parametrize(
    ("text", "stated", "lang"),
    [
        ("hello", "pt-BR", "pt"),
        ("hello", "in", "id"),
        ("the fire is spreading to the harbour", "und", "en"),
        ("Los bomberos controlan el incendio de la ciudad", None, "es"),
        ("Die Feuerwehr hat den Brand in der Stadt gelöscht", None, "de"),
        ("地震速報", None, "ja"),
        ("我们在北京", None, "zh"),
        ("지진 발생", None, "ko"),
        (r"the fire is out ¯\_(ツ)_/¯", None, "en"),
        ("https://example.org 🔥", None, "und"),
    ],
)
def test_language(read, text, stated, lang):
    assert read(text, stated)["lang"] == lang


def test_every_character_is_safe():
    points = [*range(0xD800), *range(0xE000, 0x20100), *range(0xE0000, 0xE0200), 0x10FFFF]
    texts = ["fire " + "".join(map(chr, points[start : start + 200])) for start in range(0, len(points), 200)]
    assert all(words[0] == "fire" for words in unstated(texts)["words"])


@pytest.mark.parametrize(("unit", "word"), [("The fires spread. ", "fire"), ("火災が起きて", "火災")])
def test_a_very_long_document_keeps_its_words(words, unit, word):
    repeats = (2_000_000 if unit.isascii() else 300_000) // len(unit)
    assert words(unit * repeats).count(word) >= repeats - 100


@pytest.mark.parametrize("character", "a1.#@あア")
def test_reading_goes_on_after_a_very_long_word(words, character):
    assert words("雨が降る " + character * 50_000 + " fire")[-1] == "fire"


@pytest.mark.parametrize(
    "long", ["#" + "あいう" * 1000, "@" + "a_" * 5000, "#" + "ab" * 5000, "a'" + "bc" * 5000]
)
@pytest.mark.parametrize("opening", ["地震です", "earthquake"])
def test_a_word_too_long_for_an_index_is_left_out(read, opening, long):
    assert read(f"{opening} {long}", "en") == read(opening, "en")


def test_the_cache_is_bounded():
    memo = Memo(str.upper, limit=3)
    assert [memo[key] for key in "abcdefg"] == list("ABCDEFG")
    assert len(memo) <= 3


def test_importing_loads_no_heavy_library():
    script = "import sys, topictide.words; print({'fugashi', 'simplemma', 'icu4py'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
