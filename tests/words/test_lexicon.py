import pickle

import pytest

from topictide import TopictideError
from topictide.words import Lexicon


def test_missing_files_and_templates_are_empty(tmp_path):
    assert Lexicon.load(tmp_path) == Lexicon()
    Lexicon.write_templates(tmp_path)
    assert len(list(tmp_path.iterdir())) == 3
    assert Lexicon.load(tmp_path) == Lexicon()


def test_templates_leave_the_users_lists_alone(tmp_path):
    (tmp_path / "terms.txt").write_text("chain mail")
    Lexicon.write_templates(tmp_path)
    assert Lexicon.load(tmp_path).terms == ("chain mail",)


def test_load(tmp_path):
    (tmp_path / "terms.txt").write_bytes("\ufeffChain  Mail\r\n# a comment\r\n\r\n#ＡＣＭＥ\r\n".encode())
    (tmp_path / "synonyms.txt").write_text("bitcoin, BTC\nbtc, xbt\n原発、原子力発電所", encoding="utf-8")
    (tmp_path / "stopwords.txt").write_text("breaking\n!who\n")
    lexicon = Lexicon.load(tmp_path)
    assert lexicon.terms == ("acme", "chain mail")
    assert dict(lexicon.synonyms) == {"btc": "bitcoin", "xbt": "bitcoin", "原子力発電所": "原発"}
    assert (lexicon.stop_words, lexicon.kept_words) == (("breaking",), ("who",))
    assert pickle.loads(pickle.dumps(lexicon)) == lexicon


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a, b\nalone", "Line 2 of .*synonyms.txt"),
        (b"a, b\nc, b", "'b' is a synonym of both"),
        pytest.param(b"a, b\nc, " + b"de " * 3000, "Line 2 .* over 200 characters", id="long"),
        (b"a, b\nb, a", "lead back"),
        ("原発, 原子力".encode("cp932"), "not UTF-8"),
    ],
)
def test_a_bad_list_names_its_fault(tmp_path, content, message):
    (tmp_path / "synonyms.txt").write_bytes(content)
    with pytest.raises(TopictideError, match=message):
        Lexicon.load(tmp_path)


def test_the_digest_follows_the_entries():
    assert Lexicon(terms=("a", "B")).digest == Lexicon(terms=("b", "a", "a")).digest
    assert Lexicon(terms=("a",)).digest != Lexicon(stop_words=("a",)).digest


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Bank of England's chain\nmails", ["bank of england", "chain mail"]),
        ("a bank, a party and #art in C++", ["bank", "party", "art", "c++"]),
        ("Jobs on 9/11", ["jobs", "9/11"]),
        ("みらい石油火災はデマ", ["みらい石油", "火災", "デマ"]),
        ("タイのタイムです", ["タイ", "タイム"]),
        ("これはchain mailです", ["chain mail"]),
    ],
)
def test_terms(words, text, expected):
    terms = ("bank", "bank of england", "chain mail", "art", "c++", "jobs", "9/11", "みらい石油", "タイ")
    assert words(text, terms=terms) == expected


def test_synonyms(words):
    synonyms = (("btc", "bitcoin"), ("quake", "earthquake"), ("big apple", "nyc"), ("原子力発電所", "原発"))
    assert words("$BTC quakes in the Big Apple", synonyms=synonyms) == ["bitcoin", "earthquake", "nyc"]
    assert words("原子力発電所の事故", synonyms=synonyms) == ["原発", "事故"]


def test_stop_words(words):
    stops = ("breaking", "video", "read more", "日本", "not")
    assert words("BREAKING: videos do not break, read more", "en", stop_words=stops) == ["break"]
    assert words("日本の日本酒", stop_words=stops) == ["日本酒"]


def test_a_function_word_can_be_kept(words):
    assert words("who said so", "en") == ["say"]
    assert words("who said so", "en", kept_words=("who",)) == ["who", "say"]
