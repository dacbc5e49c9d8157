import pytest

from topictide.words import Lexicon, plain, query_forms


def test_plain():
    assert plain("  #Ｐizza   $ACME’s ") == "pizza acme's"


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("Explosions", "an explosion was heard"),
        ("#Pizza", "we had pizzas"),
        ("Stones", "a goal by Stones today"),
        ("chain mails", "this mail is a chain"),
        ("chain mail", "stop the #ChainMail"),
        ("acme_oil", "ask @acme_oil"),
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


def test_odd_queries():
    assert query_forms(" # ", Lexicon()) == []
    assert query_forms("雨\0\ud800", Lexicon())[0] == ("雨",)
