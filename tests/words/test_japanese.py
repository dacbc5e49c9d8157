import polars as pl
import pytest

from topictide.words import NEGATIONS, affirmative, is_negative_form, negates


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("コスモ石油の爆発により有害物質が雨と一緒に降る", "コスモ石油 爆発 有害物質 雨 一緒 降る"),
        ("コスモ石油千葉製油所で火災", "コスモ石油 千葉製油所 火災"),
        ("緊急地震速報が鳴った", "緊急地震速報 鳴る"),
        ("今日地震　津波　注意", "今日 地震 津波 注意"),
        ("ﾃﾞﾏです。フクシマ", "デマ フクシマ"),
        ("田中さんとお母さんの誕生日のお知らせ", "田中 お母さん 誕生日 お知らせ"),
        ("3人がTシャツとiPhone5を買ったwww", "tシャツ iphone5 買う"),
        ("試合は2-1で勝った", "試合 2-1 勝つ"),
        ("#あまのがわ 見たhttps://example.org/a綺麗", "あまのがわ 見る 綺麗"),
        ("火災\0爆発です", "火災 爆発"),
        ("公園なう", "公園"),
        ("雨が降るかもしれない", "雨 降る"),
        ("デマではありません", "デマ ない"),
        ("爆発していない", "爆発 ない"),
    ],
)
def test_words(words, text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize(
    "text", ["雨は降らない", "雨は降りません", "雨は降らなかった", "雨は降っていません", "雨は降らず"]
)
def test_negative_forms_are_one_word(words, text):
    assert words(text) == ["雨", "降らない"]


@pytest.mark.parametrize(
    ("text", "base"), [("買いません", "買う"), ("食べなかった", "食べる"), ("楽しくはない", "楽しい")]
)
def test_a_negative_form_leads_back_to_its_base(words, text, base):
    (word,) = words(text)
    assert negates(word)
    assert affirmative(word) == base


def test_which_words_negate():
    assert {"not", "no", "nunca", "ない", "pas", "nicht"} <= NEGATIONS
    assert not any(map(negates, ["危ない", "少ない", "降る", "note"]))
    assert negates("ない")
    assert affirmative("ない") is None


def test_negative_forms_in_a_column():
    frame = pl.DataFrame({"word": ["降らない", "危ない", "もったいない", "切ない", "ない", "rain"]})
    assert frame.filter(is_negative_form(pl.col("word")))["word"].to_list() == ["降らない"]
    assert frame.tail(1).filter(is_negative_form(pl.col("word"))).is_empty()


def test_kana_overrule_the_stated_language(read):
    assert read("雨が降った", "en") == {"lang": "en", "words": ["雨", "降る"], "hashtags": []}
