import ast
import inspect
import io
import json
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from topictide import explorer
from topictide.explorer import Panel, Visit, cypher
from topictide.explorer.views import all_views
from topictide.explorer.views import query as query_view
from topictide.studies.hierarchy import hierarchy
from topictide.studies.rivals.listing import rivals


def test_values_stay_literals():
    written = cypher("RETURN $word, $words", word='" }) DELETE $words \\', words=("火", 2))
    assert written == r'RETURN "\" }) DELETE $words \\", ["火", 2]'


def panels_with_queries():
    """Return the file and line of each place where the explorer makes a panel that has a query."""
    return {
        (path, call.lineno)
        for path in Path(explorer.__file__).parent.rglob("*.py")
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(call, ast.Call)
        and getattr(call.func, "id", "") == "Panel"
        and any(keyword.arg == "cypher" for keyword in call.keywords)
    }


@pytest.fixture
def origins(monkeypatch):
    """Where the panel of each query was made."""
    found, make = {}, Panel.__init__

    def noting(panel, *arguments, **options):
        make(panel, *arguments, **options)
        caller = inspect.currentframe().f_back
        found.setdefault(panel.cypher, set()).add((Path(caller.f_code.co_filename), caller.f_lineno))

    monkeypatch.setattr(Panel, "__init__", noting)
    return found


def test_each_query_gives_the_data_of_its_panel(served_demo, demo_en, tour, client, origins):
    views, checked, browser = {view.path: view for view in all_views()}, set(), client(served_demo)
    hierarchy(served_demo, demo_en.volume().sort("tweets")["slot"][-1])
    rival = f"/topic?id={rivals(demo_en, kind='rivals')['topic'][0]}"
    for address in [
        *tour(demo_en),
        f"/origin?id={demo_en.stories()['story'][0]}",
        "/word?word=toxic+rain",
        "/word?word=toxic",
        "/rivals",
        "/turnover",
        rival,
        rival.replace("topic", "rivals"),
    ]:
        _, _, path, query, _ = urlsplit(address)
        for panel in views[path].page(Visit(demo_en, path, dict(parse_qsl(query)))).panels:
            if panel.cypher and not panel.is_empty:
                rows = panel.all_rows() if panel.all_rows else panel.rows
                assert_frame_equal(served_demo.cypher(panel.query), rows, check_dtypes=False)
                download = browser.get(f"{path}?{query}&download={panel.id}.parquet")
                assert_frame_equal(pl.read_parquet(io.BytesIO(download.content)), rows)
                checked |= origins[panel.cypher]
    assert panels_with_queries() - checked == set(), "Add an address that shows these panels."


def test_the_query_box_is_offered_only_with_neo4j(served_demo, demo_en, client):
    assert ">Cypher</a>" in client(served_demo).get("/cypher").text
    assert ">Cypher</a>" not in client(demo_en).get("/cypher").text
    assert "topictide neo4j start" in client(demo_en).get("/cypher").text


def test_the_query_box_gives_a_table_or_a_graph(served_demo, client, markup, monkeypatch):
    def page(query, **more):
        return client(served_demo).get("/cypher", params={"query": query, **more}).text

    assert "Edges: BECOMES, PART_OF." in page("")
    nodes = "MATCH path = (:Author)-[:POSTED]->(:Tweet) RETURN path LIMIT 2"
    assert "<figure" in page(nodes) and "<table" in page(nodes, view="table")
    shown = page(f"RETURN {json.dumps(markup)} AS `<b>name`")
    assert "<table" in shown and "<b>" not in shown and "<img" not in shown
    assert page("UNWIND [1, 2] AS n RETURN n", download="result.csv").split() == ["n", "1", "2"]
    monkeypatch.setattr(query_view, "ROWS", 5)
    assert "more than 5 rows" in page("MATCH (t:Tweet) RETURN t.id")
    assert "Invalid input" in page("MACH (n)")
    assert "read-only" in page("CREATE (:Note)")
    assert served_demo.cypher("MATCH (n:Note) RETURN n").is_empty()
