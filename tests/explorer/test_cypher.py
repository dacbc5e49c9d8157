import io
from urllib.parse import parse_qsl, urlsplit

import polars as pl
from polars.testing import assert_frame_equal

from topictide import Workspace
from topictide.explorer import Visit, cypher
from topictide.explorer.views import all_views
from topictide.studies.hierarchy import hierarchy
from topictide.studies.rivals.listing import rivals


def test_values_stay_literals():
    written = cypher("RETURN $word, $words", word='" }) DELETE $words \\', words=("火", 2))
    assert written == r'RETURN "\" }) DELETE $words \\", ["火", 2]'


def test_each_query_gives_the_data_of_its_panel(servers, demo_en, tour, client, tmp_path):
    demo_en.copy(tmp_path, graph=servers.graph, catalog=servers.catalog)
    views, checked = {view.path: view for view in all_views()}, set()
    with Workspace(tmp_path) as served:
        hierarchy(served, demo_en.volume().sort("tweets")["slot"][-1])
        rival = f"/topic?id={rivals(demo_en, kind='rivals')['topic'][0]}"
        for address in [
            *tour(demo_en),
            "/word?word=toxic+rain",
            "/word?word=toxic",
            "/rivals",
            rival,
            rival.replace("topic", "rivals"),
        ]:
            _, _, path, query, _ = urlsplit(address)
            for panel in views[path].page(Visit(demo_en, path, dict(parse_qsl(query)))).panels:
                if panel.cypher and not panel.is_empty:
                    rows = panel.all_rows() if panel.all_rows else panel.rows
                    assert_frame_equal(served.cypher(panel.cypher), rows, check_dtypes=False)
                    download = client(served).get(f"{path}?{query}&download={panel.id}.parquet")
                    assert_frame_equal(pl.read_parquet(io.BytesIO(download.content)), rows)
                    checked.add((path, panel.id))
    assert len(checked) >= 27
