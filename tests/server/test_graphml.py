from collections import Counter

import igraph
import pytest

from topictide import TopictideError

# igraph warns that it keeps the nodes' ids as an attribute.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def test_another_reader_finds_the_topics_their_words_and_their_transitions(demo_en, tmp_path):
    graph = igraph.Graph.Read_GraphML(str(demo_en.export("graph", tmp_path / "demo.graphml")))
    topics = graph.vs.select(kind="topic")
    assert list(zip(topics["id"], topics["label"], topics["tweets"], strict=True)) == (
        demo_en.topics().select("topic", "label", "tweets").rows()
    )
    links = {
        (edge.source_vertex["id"], edge.target_vertex["id"], edge["weight"])
        for edge in graph.es.select(kind="BECOMES")
    }
    assert links == set(demo_en.transitions().select("source", "target", "weight").rows())
    assert Counter(graph.vs.select(kind="word")["label"])["veldmere"] == 1


def test_transitions_come_without_words(demo_en, tmp_path):
    graph = igraph.Graph.Read_GraphML(str(demo_en.export("transitions", tmp_path / "demo.graphml")))
    assert set(graph.vs["kind"]) == {"topic"}


@pytest.mark.parametrize(("table", "name"), [("graph", "graph.csv"), ("tweets", "tweets.graphml")])
def test_only_graphs_are_graphml(demo_en, tmp_path, table, name):
    with pytest.raises(TopictideError, match="takes graph, topics or transitions"):
        demo_en.export(table, tmp_path / name)
