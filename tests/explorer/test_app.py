import io
import re
import signal
import subprocess
import sys
from html import unescape

import httpx2
import polars as pl
import pytest

from graphstore.embedded import EmbeddedStore
from topictide import TopictideError, Workspace
from topictide.explorer.notices import for_a_browser
from topictide.explorer.preparing import Preparer

TOKEN = "a-long-enough-secret"


def test_every_link_of_every_view_answers(client, demo_en, tour):
    web = client(demo_en)
    for address in tour(demo_en):
        page = web.get(address)
        assert page.status_code == 200
        links = [unescape(link) for link in re.findall(r'href="(/[^"]*)"', page.text)]
        own = [link for link in links if re.match(r"/(\?|$|topic|lineage|word|author|graph)", link)]
        kinds = {re.sub(r"=[^&]*", "", link): link for link in own if "download=" not in link}
        for link in [*kinds.values(), *(link for link in own if link.endswith((".csv", ".svg")))]:
            assert web.get(link).status_code == 200, link


def test_a_download_holds_all_the_tweets_in_the_order_of_the_pages(client, demo_en):
    web, topic = client(demo_en), demo_en.topics(limit=1)["topic"][0]
    rows = pl.read_parquet(io.BytesIO(web.get(f"/topic?id={topic}&download=tweets.parquet").content))
    assert rows["id"].equals(demo_en.tweets(topic)["id"])
    second = unescape(web.get(f"/topic?id={topic}&page=2").text)
    assert re.findall(r'<p class="text"[^>]*>(.*?)</p>', second) == rows["text"][15:30].to_list()


@pytest.mark.parametrize(("ending", "start"), [("svg", b"<svg"), ("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_a_figure_downloads(client, demo_en, ending, start):
    assert client(demo_en).get(f"/?download=river.{ending}").content.startswith(start)


@pytest.mark.parametrize(
    ("address", "status", "said"),
    [
        ("/nowhere", 404, "There is no such page"),
        ("/topic?id=main/19990101T0000/1", 400, "There is no topic"),
        ("/lineage", 400, "There is no lineage"),
        ("/?run=other", 400, "There is no run"),
        ("/?since=soon", 400, "is not a time"),
        ("/?limit=nan", 400, "is not a number"),
        ("/?path=a&self=b", 200, "Stories over time"),
        ("/?since=2099", 200, "No tweets are stored for this range"),
        ("/?download=river.exe", 400, "no river.exe to download"),
        ("/topics?slot=1999", 400, "No slot holds"),
        ("/word?word=zzzzz", 200, "No tweet matches"),
        ("/word?word=fire&slot=1999&page=99", 200, "holds this"),
        ("/author?author=nobody", 400, "No author has"),
        ("/graph?n0=thing", 400, "names no node"),
    ],
)
def test_a_bad_address_gets_a_message(client, demo_en, address, status, said):
    page = client(demo_en).get(address)
    assert page.status_code == status
    assert said in page.text


def test_a_workspace_without_a_run_says_what_to_do(client, tmp_path):
    with Workspace(tmp_path).init() as workspace:
        assert "topictide run FILE" in client(workspace).get("/").text
        for address in ("/topics", "/graph", "/word?word=fire"):
            assert client(workspace).get(address).status_code in (200, 400)


def test_one_tweet_is_enough_for_the_views_and_the_report(client, tmp_path):
    with Workspace(tmp_path) as workspace:
        workspace.run(
            pl.DataFrame({"time": ["2024-03-01T09:00:00Z"], "text": ["harbour ferry"]}), lang="en", jobs=1
        )
        for address in ("/", "/topics", "/graph", "/word?word=ferry", "/graph?n0=word:ferry"):
            assert client(workspace).get(address).status_code == 200
        assert workspace.report().is_file()


def test_a_new_tweet_makes_the_run_stale_and_a_stray_one_changes_nothing(client, awkward, workspace_copy):
    with workspace_copy(awkward) as workspace:
        web = client(workspace)
        river = web.get("/?download=river.json").json()
        workspace.ingest(pl.DataFrame({"time": ["1999-01-01T00:00:00Z"], "text": ["harbour ferry"]}), jobs=1)
        assert "have changed" not in web.get("/").text
        assert web.get("/?download=river.json").json() == river
        workspace.ingest(pl.DataFrame({"time": ["2024-03-01T09:30:00Z"], "text": ["harbour ferry"]}), jobs=1)
        assert "have changed since this run: 1." in web.get("/").text


def test_other_hosts_and_origins_are_refused(client, demo_en):
    web = client(demo_en)
    assert web.get("/", headers={"Host": "[::1]:8765"}).status_code == 200
    assert web.get("/", headers={"Origin": "http://localhost"}).status_code == 200
    for headers in (
        {"Host": "example.test"},
        {"Host": "localhost.example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://localhost:81"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"},
    ):
        assert web.get("/", headers=headers).status_code == 403, headers
    assert "default-src 'none'" in web.get("/").headers["Content-Security-Policy"]


def test_a_token_is_needed_once_and_leaves_the_address(client, demo_en):
    web = client(demo_en, TOKEN, "http://lab.test")
    for address in ("/", "/static/style.css", "/?token=wrong", "/?token=火"):
        assert web.get(address).status_code == 403
    assert web.get(f"/topics?token={TOKEN}").url == "http://lab.test/topics"
    assert web.get("/").status_code == 200


def test_another_address_is_not_served_without_a_token(demo_en):
    with pytest.raises(TopictideError, match="TOPICTIDE_TOKEN"):
        demo_en.explore(host="0.0.0.0", browser=False)


def test_prepared_views_read_no_tweets_again(client, demo_en, monkeypatch):
    with Workspace(demo_en.folder) as workspace:
        preparer, read, tables = Preparer(workspace), EmbeddedStore.read, set()
        with preparer.paused():
            preparer.start()
        preparer.join()

        def noting(store, table, **options):
            tables.add(table.name)
            return read(store, table, **options)

        monkeypatch.setattr(EmbeddedStore, "read", noting)
        for address in ("/authors", "/authors?sort=pagerank", "/network", "/groups", "/spread"):
            assert client(workspace).get(address).status_code == 200
    assert tables and not tables & {"Tweet", "TELLS", "OCCURS"}


def test_advice_for_a_browser_keeps_its_lines_and_loses_options():
    pointing = 'Invalid input.\n"MATCH (n) RETURN n.  x"\n                      ^'
    assert for_a_browser(pointing) == pointing
    assert (
        for_a_browser("Too slow.\nNarrow it. Raise --timeout.\nOr wait.") == "Too slow.\nNarrow it. Or wait."
    )


def test_a_taken_port_gets_a_message(demo_en):
    with (
        demo_en.explore(port=0, browser=False) as first,
        pytest.raises(TopictideError, match="another --port"),
    ):
        demo_en.explore(port=httpx2.URL(first.url).port, browser=False)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_the_command_serves_until_it_is_interrupted(demo_en):
    command = [sys.executable, "-m", "cli", "explore", "-w", demo_en.folder, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stderr.readline())[0]
            assert "Stories over time" in httpx2.get(url, timeout=60, trust_env=False).text
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.stderr.read(), server.wait()) == ("", 0)


def test_pages_follow_an_analysis_and_never_show_part_of_one(client, awkward, workspace_copy, monkeypatch):
    def shown():
        rows = pl.read_csv(io.BytesIO(web.get("/?download=river.csv").content))
        return rows["slot"].n_unique(), rows["tweets"].sum()

    with workspace_copy(awkward) as reader, Workspace(reader.folder) as writer:
        web, seen = client(reader), []
        before, write = shown(), EmbeddedStore.write
        monkeypatch.setattr(EmbeddedStore, "write", lambda *given: (write(*given), seen.append(shown())))
        writer.analyze(until="2024-03-01T11:00Z", seed=1, jobs=1)
        after = shown()
    assert (before[0], after[0]) == (5, 2)
    assert seen[0] == before
    assert set(seen) <= {before, after}


def test_only_the_explorers_own_pages_can_edit(client, awkward, workspace_copy):
    with workspace_copy(awkward) as workspace:
        web, story = client(workspace), workspace.stories()["story"][0]
        form = {"id": story, "edit": "hide"}
        for headers in ({}, {"Origin": "http://example.test"}):
            assert web.post("/story", data=form, headers=headers).status_code == 403
        assert story in web.get("/").text
        assert "is hidden" in web.post("/story", data=form, headers={"Origin": "http://localhost"}).text
        assert story not in web.get("/").text


def test_a_downloaded_figure_has_its_name_title_and_legend(client, demo_en):
    picture = client(demo_en).get("/graph?n0=word:refinery&download=neighbours.svg")
    assert picture.headers["Content-Disposition"].endswith("refinery-neighbours.svg")
    assert all(f">{text}<" in picture.text for text in ("refinery: Neighbours", "Topic", "Author"))
