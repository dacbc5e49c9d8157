import pytest

from topictide.words import language_code


@pytest.mark.parametrize(
    ("tags", "code"),
    [
        (["pt-BR", " PT_br ", "por"], "pt"),
        (["de", "ger", "deu"], "de"),
        (["zh-Hant", "zh_TW", "cmn"], "zh"),
        (["jp", "jpn"], "ja"),
        (["in", "id"], "id"),
        (["iw"], "he"),
        (["tl", "fil", "tgl"], "tl"),
        (
            [None, "", "und", "un", "xx-lc", "zxx", "qme", "NA", "nan", "English", "12", "日本語", "x", "\0"],
            None,
        ),
    ],
)
def test_tags(tags, code):
    assert {language_code(tag) for tag in tags} == {code}
