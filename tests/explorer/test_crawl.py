"""Every kind of link leads to a page, whatever the workspace holds, and links that have gone stale say so."""

import re
from collections import Counter, deque
from html import unescape

import polars as pl
import pytest

from topictide import Workspace
from topictide.explorer.views import all_views

VIEWS = [view.path for view in all_views() if view.nav]
OF_A_KIND = 2
"""Addresses that differ only in their values are of one kind."""


def links(page):
    """Those of the page and of its figures, and the panels that it would fetch."""
    found = re.findall(r'(?:href|data-from)="(/[^"]*)"', page)
    drawn = (link.encode().decode("unicode_escape") for link in re.findall(r'"href":"(/[^"]*)"', page))
    return [
        link.partition("#")[0] for link in (*map(unescape, found), *drawn) if not link.startswith("/static")
    ]


def crawl(web, starts):
    waiting, seen, kinds = deque(starts), set(starts), Counter()
    while waiting:
        page = web.get(address := waiting.popleft())
        assert page.status_code == 200, (address, re.findall(r"<h1.*?</h1>", page.text))
        said = re.sub(r"<(script|pre).*?</\1>", "", page.text, flags=re.DOTALL)
        assert not re.search(r"\s--[a-z]", said), address
        for link in links(page.text):
            kind = re.sub(r"=[^&]*", "", link)
            if link not in seen and "download=" not in link and kinds[kind] < OF_A_KIND:
                seen.add(link)
                kinds[kind] += 1
                waiting.append(link)
    return {address.partition("?")[0] for address in seen}


def test_an_empty_workspace_and_one_without_a_run_say_what_to_do(client, told, tmp_path):
    with Workspace(tmp_path).init() as workspace:
        web = client(workspace)
        crawl(web, VIEWS)
        assert "topictide run FILE" in web.get("/camps").text
        workspace.ingest(told.head(300), jobs=1)
        crawl(web, VIEWS)
        assert "topictide analyze" in web.get("/camps").text


def test_the_demo_reaches_every_question(client, demo_en):
    reached = crawl(client(demo_en), ["/"])
    assert {"/story", "/authors", "/author", "/network", "/groups", "/camps", "/claims", "/claim"} <= reached
    assert reached.isdisjoint({"/map", "/compare"})


@pytest.mark.parametrize("method", ["nmf", "embedding", "multislice", "lda"])
def test_a_run_of_each_other_method(client, awkward, workspace_copy, method):
    with workspace_copy(awkward) as workspace:
        workspace.analyze(method, method=method, topics=2, jobs=1)
        reached = crawl(client(workspace), [f"/?run={method}"])
    assert ("/map" in reached) == (method == "embedding") and "/compare" in reached


def test_a_link_reaches_the_same_thing_or_says_that_it_changed(client, awkward, workspace_copy):
    with workspace_copy(awkward) as workspace:
        web, slots = client(workspace), workspace.volume()["slot"]
        first, last = (
            next(
                link for link in links(web.get(f"/topics?slot={slot:%Y%m%dT%H%M}").text) if "/topic?" in link
            )
            for slot in slots[[0, -1]]
        )
        title = re.search("<h1.*?</h1>", web.get(first).text)[0]
        workspace.run(pl.DataFrame({"time": [slots[-1]], "text": ["a late harbour ferry"]}), jobs=1)
        assert title in web.get(first).text
        assert web.get(last).status_code == 410 and "This has changed" in web.get(last).text


def test_the_chosen_run_survives_an_error_and_no_id_survives_a_change_of_run(client, awkward, workspace_copy):
    with workspace_copy(awkward) as workspace:
        workspace.analyze("other", seed=1, jobs=1)
        web, lineage = client(workspace), workspace.lineages(run="other")["lineage"][0]
        assert 'href="/?run=other"' in web.get("/?run=other&since=soon").text
        switch = re.search(
            r'<form class="run".*?</form>', web.get(f"/breakpoints?word={lineage}").text, re.DOTALL
        )
    assert "<option selected>other" in switch[0] and lineage not in switch[0]
