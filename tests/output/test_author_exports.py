import re
from collections import Counter
from xml.etree import ElementTree

import igraph
import polars as pl
import pytest

from tests.fixtures.authors import table, write_conversation
from topictide import TopictideError, Workspace
from topictide.output import privacy
from topictide.output.graph_xml import write_graph

# igraph warns that it keeps the nodes' ids as an attribute.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
NAMES = re.compile("heron|otter|vole|quietzq|stoat|wren|张三", re.IGNORECASE)


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("talk")
    posts = table((300, "stoat", "@wren the ferry, @otter ＠vole @张三 https://x.com/heron/status/1"))
    with Workspace(folder / "workspace") as workspace:
        workspace.run(write_conversation(folder / "posts.jsonl"), posts, slot="1h", jobs=1)
        yield workspace


def test_interactions_join_to_authors_and_tweets(talk):
    authors, edges = talk.table("authors"), talk.table("interactions")
    assert {*edges["source"], *edges["target"]} == set(authors["author"])
    assert set(edges["tweet"]) == set(talk.table("tweets")["id"])
    assert authors.filter(name="quietzq").select("author", "tweets", "automated", "camp").row(0) == (
        "104",
        0,
        0,
        None,
    )


def test_another_reader_finds_the_network_with_its_attributes_and_times(talk, tmp_path):
    graph = igraph.Graph.Read_GraphML(str(talk.export("graph", tmp_path / "net.graphml", authors=True)))
    weights = {(edge.source_vertex["id"], edge.target_vertex["id"]): edge["weight"] for edge in graph.es}
    assert weights == Counter(talk.table("interactions").select("source", "target").rows())
    edge = graph.es.find(weight=2)
    assert (edge["retweets"], edge["replies"], edge["start"][11:16], edge["end"][11:16]) == (
        1,
        1,
        "01:10",
        "02:10",
    )
    assert graph.vs.find(label="heron")["followers"] == 1010
    assert graph.pagerank(weights="weight") == pytest.approx(graph.vs["pagerank"], rel=1e-5)


def test_a_storys_network_holds_its_authors_on_a_timeline(demo_en, tmp_path):
    story = demo_en.stories()["story"][0]
    root = ElementTree.parse(demo_en.export("graph", tmp_path / "net.gexf", story=story))
    nodes = root.findall(".//{*}node")
    assert {node.get("id") for node in nodes} == set(demo_en.authors(story=story)["author"])
    assert all(part.get("start") <= part.get("end") for part in nodes + root.findall(".//{*}edge"))


@pytest.mark.parametrize("option", ["pseudonyms", "ids_only"])
def test_no_export_names_anyone(talk, tmp_path, monkeypatch, option):
    monkeypatch.setenv(privacy.KEY, "k" * 16)
    files = [
        talk.export(name, tmp_path / f"{name}.csv", **{option: True}) for name in ("authors", "interactions")
    ]
    files += [
        talk.export("graph", tmp_path / f"net.{end}", authors=True, **{option: True})
        for end in ("gexf", "graphml")
    ]
    for file in files:
        assert not NAMES.search(file.read_text("utf-8")), file.name
    assert not NAMES.search(" ".join(talk.table("tweets", pseudonyms=True)["text"]))


def test_pseudonyms_are_the_same_in_every_table(talk, monkeypatch):
    monkeypatch.setenv(privacy.KEY, "k" * 16)
    authors, edges, tweets = (
        talk.table(name, pseudonyms=True) for name in ("authors", "interactions", "tweets")
    )
    assert (
        {*edges["target"], *tweets["author"]}
        == set(authors["author"])
        != set(talk.table("authors")["author"])
    )
    assert authors["followers"].count() == 0


def test_the_report_names_no_one(talk):
    assert not NAMES.search(re.sub(r"(?s)<(script|style).*?</\1>", "", talk.report().read_text("utf-8")))


@pytest.mark.parametrize(("name", "file"), [("tweets", "net.graphml"), ("graph", "net.csv")])
def test_a_network_needs_graph_and_its_ending(talk, tmp_path, name, file):
    with pytest.raises(TopictideError, match="graph"):
        talk.export(name, tmp_path / file, authors=True)


@pytest.mark.parametrize("ending", ["graphml", "gexf"])
def test_text_stays_text(tmp_path, ending):
    times = {"start": [None], "end": [None]}
    nodes = pl.DataFrame({"id": ['"1"'], "label": ["<a>&\x07{}\n地震"], **times}).cast(pl.String)
    edges = pl.DataFrame({"source": ['"1"'], "target": ['"1"'], "weight": [1.0]}).hstack(
        nodes["start", "end"]
    )
    write_graph(nodes, edges, path := tmp_path / f"text.{ending}")
    node = ElementTree.parse(path).find(".//{*}node")
    assert (node.get("id"), node.get("label") or node[0].text) == ('"1"', "<a>& {}\n地震")
