import pytest

from topictide.words import Lexicon, plain, query_forms
from topictide.words.query import inflections


def test_plain():
    assert plain("  #Ｐizza   $ACME’s ") == "pizza acme's"


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("Explosions", "an explosion was heard"),
        ("#Pizza", "we had pizzas"),
        ("Stones", "a goal by Stones today"),
        ("chain mails", "this mail is a chain"),
        ("incendios", "el incendio de la ciudad"),
        ("コスモ石油", "コスモ石油の火災"),
        ("製油所の火災", "火災が製油所で起きた"),
        ("降りません", "雨は降らない"),
        ("#あまのがわ", "見た #あまのがわ"),
        ("北京地震", "我们在北京发现了地震"),
    ],
)
def test_a_query_finds_its_text(words, query, text):
    assert any(set(form) <= set(words(text)) for form in query_forms(query, Lexicon()))


def test_the_lexicon_applies_first():
    lexicon = Lexicon(terms=("chain mail",), synonyms=(("btc", "bitcoin"),))
    assert query_forms("Chain Mail", lexicon)[0] == ("chain mail",)
    assert query_forms("$BTC", lexicon)[0] == ("bitcoin",)


@pytest.mark.parametrize(
    ("word", "lang", "among", "not_among"),
    [
        ("floods", "en", {"flood", "flooding", "flooded"}, {"flooder"}),
        ("win", "en", {"won", "winning"}, {"wines", "wind"}),
        ("incendios", "es", {"incendio"}, set()),
        ("動きません", "en", {"動かない"}, {"ない", "動く"}),
        ("製油所の", "en", set(), {"製油所"}),
        ("بالمدرسه", "en", {"مدرسه"}, set()),
        ("서울에서", "en", {"서울"}, set()),
    ],
)
def test_inflections(word, lang, among, not_among):
    found = inflections(word, Lexicon(), (lang,))
    assert found >= {word, *among}
    assert not found & not_among


def test_odd_queries():
    assert query_forms(" # ", Lexicon()) == []
    assert query_forms("雨\0\ud800", Lexicon())[0] == ("雨",)
