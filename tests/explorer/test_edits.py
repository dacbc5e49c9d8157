import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from html import unescape

import polars as pl
import pytest

from tests.samples import NOON, posts
from topictide import TopictideError, Workspace

SUBJECTS = ("harbour ferry captain anchor storm sailor", "apple orchard cider harvest ladder basket")
JUNK = "zqcoupon zqprize zqwinner zqbonus zqcasino zqjackpot"


@pytest.fixture(scope="module")
def spammed(tmp_path_factory):
    """Two steady subjects, and spam that sets in halfway, by the same authors."""
    rows = [
        (
            60 * hour + n,
            f"writer{n % 9}",
            " ".join(own for place, own in enumerate(subject.split()) if place != n % 6) + f" today x{n}y",
        )
        for hour in range(12)
        for subject in (*SUBJECTS, *[JUNK] * (hour >= 6))
        for n in range(30)
    ]
    with Workspace(tmp_path_factory.mktemp("spammed")) as workspace:
        workspace.run(posts(*rows), slot="1h", lang="en", jobs=1)
        yield workspace


def junk(rows):
    return rows.filter(pl.col("words").list.contains("zqcoupon"))[0, 0]


@pytest.mark.parametrize("level", ["lineages", "stories"])
def test_what_is_hidden_is_gone_from_every_list(spammed, workspace_copy, client, level):
    workspace, late = workspace_copy(spammed), NOON + timedelta(hours=8)
    web, slot = client(workspace), f"slot={late:%Y%m%dT%H%M}"
    pages = [
        f"/topics?{slot}",
        f"/hierarchy?{slot}",
        f"/turnover?{slot}",
        "/breakpoints",
        "/graph?n0=word:today",
    ]

    def showing():
        lists = {
            "topics": workspace.topics(),
            "lifecycle": workspace.lifecycle("today"),
            "subjects": workspace.hierarchy(late, store=False).subjects,
            "matrix": workspace.turnover(slot=late).matrix,
            "breaks": workspace.breakpoints(),
        }
        texts = {name: rows.write_json() for name, rows in lists.items()} | {
            page: web.get(page).text for page in pages
        }
        return {name for name, text in texts.items() if re.search("zq[a-z]{5}", text)}

    before = showing()
    assert before >= {"topics", "lifecycle", "subjects", "matrix", "breaks", *pages[:4]}
    workspace.label(id := junk(getattr(workspace, level)()), hide=True)
    assert not showing() and workspace.table("topics").equals(spammed.table("topics"))
    if level == "stories":
        assert "zqcoupon" not in (workspace.folder / "report.html").read_text(encoding="utf-8")
        with pytest.raises(TopictideError, match=f"part of the story {id}"):
            workspace.label(junk(spammed.lineages()), unhide=True)
    workspace.label(id, unhide=True)
    assert showing() == before


def test_an_edit_writes_the_report_again_as_it_was_asked_for(spammed, workspace_copy):
    workspace = workspace_copy(spammed)
    path = workspace.report(tweets=True)
    for id in (junk(workspace.stories()), junk(workspace.lineages())):
        workspace.label(id, "My own name")
    assert all(text in path.read_text(encoding="utf-8") for text in ("My own name", "main --tweets"))


def test_one_click_brings_it_back_and_a_second_is_harmless(spammed, workspace_copy, client):
    workspace = workspace_copy(spammed)
    (workspace.folder / "report.html").unlink()
    web, id = client(workspace), junk(workspace.lineages())

    def click_twice(address, **form):
        with ThreadPoolExecutor(2) as pool:
            answers = pool.map(
                lambda _: web.post(address, data=form, headers={"Origin": "http://localhost"}), range(2)
            )
        assert [answer.status_code for answer in answers] == [200, 200]

    click_twice(f"/lineage?id={id}", edit="label", label="<b>Spam</b>")
    click_twice(f"/lineage?id={id}", edit="hide")
    page = web.get("/edits").text
    assert page.count("&lt;b&gt;Spam") == 2
    made, edit = re.search(r'name="made" value="(.*?)".*?value="(E\d)">Bring back', page, re.DOTALL).groups()
    click_twice("/edits", undo=edit, made=unescape(made))
    assert workspace.lineages().filter(lineage=id)["label"].item() == "<b>Spam</b>"
