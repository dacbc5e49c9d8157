import json

import polars as pl
import pytest

from graphstore.schema import TABLES
from graphstore.schema.clusters import WORD_VECTOR
from tests import planted_news
from tests.planted_news import lineage_of, stories_of
from topictide import TopictideError, Workspace

NEW = {
    "farm": "Drought ruins the barley and wheat harvest",
    "money": "Central bank lifts interest rates to curb inflation",
    "quake": "Tsunami follows earthquake and aftershock",
}
UNRELATED = [
    "The violinist played a lovely sonata",
    "",
    "猫がかわいい",
    "My cat sleeps on the piano near a tractor",
]


def test_each_cluster_is_one_lineage(news, tmp_path):
    found = news.clusters(run="vectors")
    found.figure(tmp_path / "clusters.svg")
    held = [set(stories_of(news, lineage)) for lineage in found["clusters"]["lineage"]]
    assert sorted(map(sorted, held)) == [["drugs", "theft"], ["farm"], ["money"], ["quake"], ["virus"]]
    assert news.lineages(run="vectors").height == 5
    assert found["representatives"]["cluster"].unique_counts().to_list() == [15] * 5
    assert found["clusters"]["dispersion"].arg_max() == 0
    assert found["shares"].group_by("slot").agg(pl.sum("share"))["share"].to_list() == pytest.approx([1] * 12)
    assert 4 <= found["sweep"]["suggested"][0] <= 12
    assert "Number of topics" in (tmp_path / "clusters.svg").read_text(encoding="utf-8")
    with pytest.raises(TopictideError, match="no cluster 6"):
        news.clusters(6, run="vectors")


def test_a_cluster_stays_one_lineage_over_a_long_pause(tmp_path):
    posts = planted_news.posts().filter((pl.col("story") != "farm") | pl.col("time").dt.day().is_in([1, 12]))
    workspace = Workspace(tmp_path)
    workspace.ingest(posts.drop("story"), slot="1d", jobs=1)
    workspace.analyze(method="embedding", topics=5)
    workspace.label(farm := lineage_of(workspace, "main", "farm"), "Farming")
    assert stories_of(workspace, farm) == {"farm": 28}
    assert "Farming" in workspace.clusters()["clusters"]["label"]


def test_the_papers_preset_leaves_out_hashtags_and_mentions(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.ingest(
        planted_news.posts(4).drop("story").with_columns(pl.col("text") + " #breaking @desk"), jobs=1
    )
    workspace.analyze(method="embedding", preset="paper", topics=3)
    model = workspace.store.read(WORD_VECTOR, run="main")
    assert set(model["vector"].list.len()) == {30}
    assert "wheat" in model["id"] and not model["id"].str.contains("^break|desk").any()


def test_texts_that_share_no_word_are_refused(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.ingest(pl.DataFrame({"time": ["2021-03-01", "2021-03-02"], "text": ["red fox", "blue whale"]}))
    with pytest.raises(TopictideError, match="a word that another text has too"):
        workspace.analyze(method="embedding")


@pytest.mark.parametrize("run", ["leaves", "mixed", "vectors"])
def test_classify(news, run):
    found = news.classify([*NEW.values(), *UNRELATED[: 3 if run == "leaves" else 4]], run=run)
    related, unrelated = found.head(len(NEW)), found.tail(-len(NEW))
    for story, row in zip(NEW, related.to_dicts(), strict=True):
        assert list(stories_of(news, row["lineage"])) == list(stories_of(news, row["topic"])) == [story]
    assert set(unrelated["topic"]) == set(unrelated["label"]) == {"none"}
    assert unrelated["confidence"].max() < related["confidence"].min() <= 1


def test_classify_reads_files_and_pipes(news, cli, tmp_path):
    planted_news.posts().filter(story="virus").head(2).write_csv(tmp_path / "posts.csv")
    found = news.classify(file=tmp_path / "posts.csv", run="mixed")
    assert found["id"].to_list() == ["virus-8-0", "virus-8-1"]
    assert set(found["lineage"]) == {lineage_of(news, "mixed", "virus")}
    piped = cli(
        "classify",
        "--file",
        "-",
        "--run",
        "vectors",
        "-w",
        news.folder,
        "--format",
        "json",
        input=f"{NEW['farm']}\nla la\n",
    )
    assert [row["lineage"] for row in json.loads(piped.stdout)] == [
        lineage_of(news, "vectors", "farm"),
        "none",
    ]


def test_refining_to_any_depth(news, workspace_copy):
    workspace = workspace_copy(news)
    crime = lineage_of(workspace, "vectors", "theft")
    done = workspace.refine(crime, topics=2)
    assert (done.run, done.method) == ("vectors.1", "embedding")
    theft, drugs = (lineage_of(workspace, done.run, story) for story in ("theft", "drugs"))
    assert stories_of(workspace, theft) == {"theft": 168} and stories_of(workspace, drugs) == {"drugs": 168}
    topic = workspace.topics(lineage=theft)["topic"][0]
    workspace.refine(topic, drugs, method="walk", jobs=1)
    tree = workspace.refinements().filter(pl.col("run").str.starts_with("vectors"))
    assert tree.select("run", "depth", "tweets").rows()[1:] == [
        ("vectors.1", 1, 336),
        ("vectors.1.1", 2, 182),
    ]
    assert "vault" in workspace.classify("thief robs the museum vault of a jewel", run="vectors.1").pipe(
        lambda found: workspace.show(found["lineage"][0])["words"]["word"]
    )
    with pytest.raises(TopictideError, match="would replace"):
        workspace.refine(theft, run="vectors")
    with pytest.raises(TopictideError, match="different runs"):
        workspace.refine(theft, crime)


def test_a_refinement_follows_its_tweets(stored, workspace_copy, caplog):
    workspace = workspace_copy(stored)
    workspace.analyze(jobs=1)
    workspace.refine(lineage_of(workspace, "main", "quake"), method="nmf", jobs=1)
    workspace.analyze("main", method="nmf", since="2021-03-05", jobs=1)
    assert "analyze --run main.1" in caplog.text
    assert workspace.refinements()["outdated"].to_list() == [False, True]
    workspace.rebuild(jobs=1)
    assert workspace.runs()["run"].to_list() == ["main.1", "main"]
    assert workspace.refinements().select("tweets", "outdated").row(1) == (14, False)
    assert stories_of(workspace, workspace.lineages(run="main.1")["lineage"][0]).keys() == {"quake"}


def test_erasing_leaves_nothing_in_models_and_drops_lost_refinements(news, workspace_copy, caplog):
    workspace = workspace_copy(news)
    workspace.refine(lineage_of(workspace, "mixed", "farm"), run="farm", jobs=1)
    workspace.refine(lineage_of(workspace, "mixed", "virus"), run="virus", jobs=1)
    workspace.refine(workspace.lineages(run="virus")["lineage"][0], run="deeper", jobs=1)
    assert "zorbovirus" in workspace.store.read(WORD_VECTOR, run="vectors")["id"]
    workspace.erase(authors=["virusdesk0", "virusdesk1"], jobs=1)
    assert workspace.runs()["run"].to_list() == ["leaves", "mixed", "vectors", "farm"]
    assert "Dropped run virus" in caplog.text and "Dropped run deeper" in caplog.text
    for run in ("mixed", "vectors", "farm", "virus", "deeper"):
        assert not any("virus" in workspace.store.read(table, run=run).write_json() for table in TABLES)
    assert workspace.check(jobs=1).is_empty()


def test_a_sentence_transformers_model(stored, workspace_copy, tmp_path, caplog):
    library = pytest.importorskip("sentence_transformers")
    library.SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").save(
        str(folder := tmp_path / "model")
    )
    workspace = workspace_copy(stored)
    workspace.analyze(method="embedding", model=folder, topics=3, until="2021-03-03")
    found = workspace.classify(["Farmers gather their grain crops after a dry summer", UNRELATED[0]])
    assert found["lineage"].to_list() == [lineage_of(workspace, "main", "farm"), "none"]
    with pytest.raises(TopictideError, match="cannot be loaded"):
        workspace.analyze(method="embedding", model=tmp_path)


def test_merged_clusters_are_one_row_and_hidden_ones_none(news, workspace_copy, client):
    workspace = workspace_copy(news)
    before = workspace.clusters(run="vectors").clusters
    workspace.label(before["lineage"][0], merge=before["lineage"][1])
    workspace.label(before["lineage"][2], hide=True)
    found = workspace.clusters(run="vectors")
    assert found.clusters["joins"].to_list() == [[1, 2], [4], [5]]
    assert (
        found.clusters["tweets"][0]
        == before["tweets"][:2].sum()
        == found.shares.filter(cluster=1)["tweets"].sum()
    )
    points = client(workspace).get("/map/points?run=vectors").content
    assert set(memoryview(points).cast("f")[2::3]) == {1, 4, 5}
