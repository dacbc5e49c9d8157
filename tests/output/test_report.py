import re
from html import unescape

import pytest

from tests.browser import NARROW, WIDE, label_faults
from topictide import TopictideError


def read(path):
    return unescape(path.read_text(encoding="utf-8"))


def test_the_report_names_nobody_and_quotes_nothing_unless_asked(awkward, tmp_path):
    assert "@orchardkeeper" in awkward.lineages()["words"].explode()
    private, full = (
        read(awkward.report(tmp_path / f"{asked}.html", tweets=asked)) for asked in (False, True)
    )
    texts = awkward.table("tweets")["text"]
    assert "harbour" in private
    assert not re.search(r"writer\d|orchardkeeper", private)
    assert not any(text in private for text in texts)
    assert re.search(r"writer\d", full)
    assert any(text in full for text in texts)


def test_only_the_demo_is_called_generated(awkward, demo_en):
    assert "This story is generated" in read(demo_en.folder / "report.html")
    assert "This story is generated" not in read(awkward.folder / "report.html")


def test_the_report_cannot_take_the_place_of_another_kind_of_file(awkward):
    with pytest.raises(TopictideError, match=r"End it in \.html"):
        awkward.report(awkward.folder / "topictide.toml")


def test_the_command_prints_where_it_wrote(cli, demo_en, tmp_path):
    done = cli("report", "-w", demo_en.folder, "-o", tmp_path / "shared.html")
    assert done.stdout.strip() == str(tmp_path / "shared.html")
    assert "veldmere" in read(tmp_path / "shared.html")


@pytest.mark.parametrize("width", [WIDE, NARROW])
def test_the_report_draws_offline(browse, demo_ja, width):
    page = browse(demo_ja.folder / "report.html", width=width)
    assert "デマ" in page.locator("#river figure svg").text_content()
    assert page.locator("a[href]").count() == 0
    assert label_faults(page) == []


def test_markup_stays_text_in_the_report(browse, awkward, markup, tmp_path):
    page = browse(awkward.report(tmp_path / "report.html", tweets=True))
    assert '<i>"writer' in page.locator("main").inner_text()
    assert page.locator("main img, main b, .tweets i").count() == 0
