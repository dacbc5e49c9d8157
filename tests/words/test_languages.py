"""Chinese, Arabic and emoji, and what a slot settles for its texts."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topictide.words import tokenise
from topictide.words.emoji import without_emoji

CHINESE, JAPANESE = "城东的图书馆今天暂停开放", "図書館は今日お休みです"


def together(texts, slots=None):
    slots = pl.Series(slots or [0] * len(texts), dtype=pl.Int64)
    return tokenise(pl.Series(texts, dtype=pl.String), pl.Series([None] * len(texts)), slots=slots)


@pytest.mark.parametrize(("neighbour", "lang"), [(CHINESE, "zh"), (JAPANESE, "ja")])
def test_characters_of_both_languages_follow_their_slot(neighbour, lang):
    found = together(["注意安全", "地震速報", neighbour, "东京", "東京駅"])
    assert found["lang"].to_list() == [lang, lang, lang, "zh", "ja"]


def test_slots_do_not_sway_each_other():
    found = together(["平安", CHINESE, "平安", JAPANESE], [0, 0, 1, 1])
    assert found["lang"].to_list() == ["zh", "zh", "ja", "ja"]


@pytest.mark.parametrize("text", ["加油", "假新聞", "期待真相", "这是我の图书馆今天暂停开放"])
def test_chinese_alone(read, text):
    assert read(text)["lang"] == "zh"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("图书馆因为停电关闭", "图书馆 停电 关闭"),
        ("因為颱風學校停課", "颱風 學校 停課"),
        ("回复@白鹭:图书馆关闭//@水獭-2:停电了", "图书馆 关闭 停电"),
        ("转发微博", ""),
        ("图书馆关闭[蜡烛][蜡烛] @白鹭 O网页链接", "图书馆 关闭 [蜡烛] @白鹭"),
        ("#城东停电#图书馆关闭", "城东 停电 城东停电 图书馆 关闭"),
        ("狗不怕", "狗 不怕"),
    ],
)
def test_chinese_words(words, text, expected):
    assert words(text) == expected.split()


def test_a_weibo_hashtag_ends_at_its_second_mark(read):
    assert read("#城东停电#图书馆关闭 #暴雨#")["hashtags"] == ["城东停电", "暴雨"]


def test_arabic_spellings_are_one(read):
    hamza, bare = read("الأرصاد تتوقع أمطار غدا #سيول_الأردن"), read("الارصاد تتوقع امطار غدا #سيول_الاردن")
    assert hamza == bare
    assert hamza["words"] == ["ارصاد", "تتوقع", "امطار", "غدا", "سيول", "اردن", "سيول_الاردن"]
    assert hamza["hashtags"] == ["سيول_الاردن"]


@pytest.mark.parametrize("form", ["مدرسة", "مدرسه", "المدرسة", "بالمدرسة", "وللمدرسة", "ومدرسة", "مدرستهم"])
def test_arabic_clitics(words, form):
    assert words(form) == ["مدرسه"]


def test_arabic_words_that_only_look_as_if_they_had_clitics(words):
    assert words("وزير ألمانيا على بيروت كورونا علي") == ["وزير", "المانيا", "بيروت", "كورونا", "علي"]


def test_arabic_rules_follow_the_word_and_spare_persian(words):
    assert words("le feu est dans la ville #بالكويت", "fr") == ["feu", "ville", "كويت"]
    assert words("the fires في المدرسة", "ar") == ["fire", "مدرسه"]
    assert words("الفبا", "fa") == ["الفبا"]


def test_an_arabic_term_is_found_in_either_spelling(words):
    for text in ("وزارة الأشغال", "وزاره الاشغال"):
        assert words(text, terms=("وزارة الأشغال",)) == ["وزاره الاشغال"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fire🔥🔥🔥🚒", ["fire", "🔥", "🚒"]),
        ("👍🏽 👍 ❤️", ["👍", "👍", "❤"]),
        ("🇫🇷🇩🇪 🏳️‍🌈", ["🇫🇷", "🇩🇪", "🏳\u200d🌈"]),
        ("雨が降る☔★", ["雨", "降る", "☔"]),
        ("停电了😭", ["停电", "😭"]),
        ("© → ♪", []),
    ],
)
def test_emoji(words, text, expected):
    assert words(text) == expected


def test_emoji_can_be_left_out():
    found = together(["fire 🔥 🇫🇷 🏳️‍🌈", "停电了[泪]"])
    assert found.select(without_emoji(pl.col("words")))["words"].to_list() == [["fire"], ["停电"]]


def test_a_name_keeps_its_ending_throughout_its_slot():
    texts = ["Stones scores again", "a late goal by Stones", "what a header from stones"]
    assert all("stones" in words for words in together(texts)["words"])
    assert together(texts, [0, 1, 2])["words"][0].to_list() == ["stone", "score"]


def test_a_stray_capital_makes_no_name():
    texts = ["Floods again", "the town fears Floods", "a flood in town", "this flood is bad"]
    assert together(texts)["words"][0].to_list() == ["flood"]


def test_a_rare_language_keeps_its_words_as_written():
    english = [f"the fire is out in street a{number}" for number in range(30)]
    assert together(["les incendies sont dans la ville", *english])["words"][0][0] == "incendies"


POOL = [
    "平安",
    CHINESE,
    JAPANESE,
    "Stones scores",
    "a goal by Stones",
    "one stone",
    "les incendies de la ville",
]


@given(st.lists(st.tuples(st.sampled_from(POOL), st.integers(0, 2)), max_size=12), st.randoms())
def test_a_slot_reads_the_same_in_any_order_and_company(rows, random):
    random.shuffle(mixed := list(rows))
    found = dict(
        zip(mixed, together([text for text, _ in mixed], [slot for _, slot in mixed]).rows(), strict=True)
    )
    own = [text for text, slot in rows if slot == 0]
    assert together(own).rows() == [found[text, 0] for text in own]


@pytest.mark.parametrize(
    ("lang", "text", "count", "negation"),
    [
        ("sv", "Det är inte en brand på bron", 3, "inte"),
        ("pl", "To nie jest pożar na moście", 3, "nie"),
        ("uk", "Це не пожежа на мосту", 3, "не"),
        ("hr", "Ovo nije požar na mostu", 3, "nije"),
        ("el", "Δεν είναι φωτιά στη γέφυρα", 3, "δεν"),
        ("fa", "این آتش در شهر نیست", 3, "نیست"),
    ],
)
def test_function_words_go_and_negations_stay(lang, text, count, negation):
    words = tokenise(pl.Series([text]), pl.Series([lang]))["words"][0]
    assert len(words) == count and negation in words
