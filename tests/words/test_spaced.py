import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Explosions were heard and fires are spreading", "explosion hear fire spread"),
        ("fire, fire! help", "fire fire help"),
        ("the children went playing and thinking", "child go play think"),
        ("it isn’t true, you cant and cannot, no never", "not true not not no never"),
        ("Floods Kill Dozens In Northern Towns", "flood kill dozen northern town"),
        ("a late goal by Stones for the Giants. Goals matter", "late goal stones giants goal matter"),
        ("reuters in paris", "reuters paris"),
        ("O'Brien's shot, Okafor's save", "o'brien shot okafor save"),
        ("the US and the U.S. told us", "us us tell"),
        ("gooooaaaal sooooo goooood noooo", "goal good no"),
        ("Henry VIII", "henry viii"),
        ("it is 2-1 at 14:30 on 2020-01-02 with 5,000 there", "2-1"),
        ("$ACME at #Summit2031 amid COVID-19", "acme summit2031 amid covid-19"),
        ("salt &amp; pepper &gt; ＦＩＲＥ 🔥", "salt pepper fire 🔥"),
        (r"fire\ud83d\udd25 smoke\nash didn\u2019t fall\xe2\x80\xa6", "fire smoke ash not fall"),
        ("@ann @bob ask @Acme_Oil via @newsdesk", "ask @acme_oil"),
        ("see https://example.org/a_b?c=d www.example.org pic.example.org/xyz ann@example.org", "see"),
        ("fire\0smoke\x01ash\x1fsoot", "fire smoke ash soot"),
    ],
)
def test_english(words, text, expected):
    assert words(text, "en") == expected.split()


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("es", "Los incendios forestales no dejaron heridos", "incendio forestal no dejar herido"),
        ("es", "incendios forestales", "incendio forestal"),
        ("es", "Torres marca ante los Tigres de Estados Unidos", "torres marca tigres estados unidos"),
        ("pt", "o fogo no porto não acabou", "fogo porto não acabar"),
        ("fr", "l'incendie n'est pas dans la ville", "incendie pas ville"),
        ("de", "das Feuer ist nicht in der Stadt", "feuer nicht stadt"),
        ("tr", "İzmir'de bir yangın yok", "izmir yangın yok"),
        ("ru", "В городе нет пожара", "город нет пожар"),
        ("ru", "Пожары в Москве", "пожар москва"),
        ("de", "die Häuser in Berlin brannten", "haus berlin brennen"),
        ("fr", "les incendies de Paris", "incendie paris"),
        ("el", "πυρκαγιές", "πυρκαγιά"),
        ("ar", "لا حَرِيق في المدينة", "لا حريق مدينه"),
        ("hi", "दिल्ली में भूकंप नहीं", "दिल्ली भूकंप नहीं"),
        ("ta", "சென்னை வெள்ளம்", "சென்னை வெள்ளம்"),
        ("ko", "서울에서 지진이 발생", "서울 지진 발생"),
        ("ko", "학생들이 학교를 나와 집으로 대피했다", "학생 학교 나와 집 대피"),
        ("ko", "국가 어린이 마을 정부는 경기도", "국가 어린이 마을 정부 경기도"),
        ("ko", "9시까지 NASA에서", "9시 nasa"),
        ("zh", "我们在北京没有发现地震", "北京 没有 发现 地震"),
        ("th", "น้ำท่วมที่กรุงเทพ", "น้ำ ท่วม กรุงเทพ"),
    ],
)
def test_other_languages(words, lang, text, expected):
    assert words(text, lang) == expected.split()


@pytest.mark.parametrize("lang", [None, "und", "es", "fr", "tl", "ht", "de", "ja"])
def test_a_wrong_language_does_not_give_a_second_lemma(words, lang):
    assert words("Okafor scores goals", lang) == ["okafor", "score", "goal"]


def test_a_hashtag_is_the_plain_word(read):
    row = read("#Pizza with #olives and #1", "en")
    assert row["words"] == read("Pizza with olives", "en")["words"] == ["pizza", "olive"]
    assert row["hashtags"] == ["pizza", "olives"]


def test_a_link_holds_no_hashtag(read):
    assert read("https://example.org/#part")["hashtags"] == []
