import gzip

import polars as pl
import pyoxigraph
import pytest

from graphstore.schema.concepts import BROADER, CONCEPT, MENTIONS, THESAURUS
from tests import planted_news
from tests.planted_news import PREFIXES, lineage_of, stories_of
from topictide import TopictideError, Workspace
from topictide.concepts.skos import read_skos
from topictide.concepts.thesaurus import Thesaurus
from topictide.concepts.units import Annotator
from topictide.studies.word_pairs import word_pairs
from topictide.words import Lexicon, tokenise

MORE = """
:matching skos:prefLabel "Matching"@en . :aids skos:prefLabel "AIDS"@en . :land skos:prefLabel "Land"@en .
:needs skos:prefLabel "Needs"@en . :work skos:prefLabel "Work"@en . :run skos:prefLabel "Bank run risk"@en .
:planet skos:prefLabel "Mercury (planet)"@en . :metal skos:prefLabel "Mercury (metal)"@en .
:kyoto skos:prefLabel "京都"@ja . :power skos:prefLabel "原子力"@ja . :plant skos:prefLabel "原子力発電所"@ja .
:oil skos:prefLabel "石油"@ja-JP . :election skos:prefLabel "Elección presidencial"@es . :opec skos:prefLabel "OPEC" .
"""


def written(folder, text, name="own.ttl"):
    (path := folder / name).write_text(text, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def units(stored, tmp_path_factory):
    path = written(tmp_path_factory.mktemp("skos"), planted_news.THESAURUS + MORE)
    annotator = Annotator(
        Thesaurus.from_file(stored, path),
        Lexicon(terms=("river bank", "interest rate"), stop_words=("geology",)),
    )

    def of(text, kind="concepts", lang="en"):
        tweets = tokenise(pl.Series([text]), pl.Series([lang])).with_columns(text=pl.lit(text))
        return annotator.annotate(tweets, kind)["units"].to_list()[0]

    return of


@pytest.mark.parametrize(
    ("text", "lang", "concepts"),
    [
        ("the central bank holds interest-rates", "en", ["Central bank", "Interest rate"]),
        ("a central bank run risk grows", "en", ["Bank run risk"]),
        ("of interest, rates aside", "en", []),
        ("an earthquake, then tremors and an aftershock", "en", ["Earthquakes"] * 3),
        ("#Wheat at https://example.org/barley says @police", "en", ["Wheat"]),
        ("the match ended level", "en", []),
        ("new hearing aids", "en", []),
        ("an AIDS charity", "en", ["AIDS"]),
        ("losses grow at Puma Land Motors", "en", []),
        ("Farmers Sell Land Again", "en", ["Land"]),
        ("we need it to work", "en", []),
        ("the needs of night work", "en", ["Needs", "Work"]),
        ("the geology of a river bank", "en", []),
        ("mercury is rising", "en", []),
        ("a border post", "en", []),
        ("las elecciones presidenciales y la OPEC", "es", ["Elección presidencial", "OPEC"]),
        ("el wheat de la semana", "es", []),
        ("wheat shortage", "und", ["Wheat"]),
        (
            "地震で原子力発電所が止まり、京都では小麦が届かない",
            "ja",
            ["Earthquakes", "原子力発電所", "京都", "Wheat"],
        ),
        ("東京都の発表です", "ja", []),
    ],
)
def test_labels_are_matched(units, text, lang, concepts):
    assert units(text, lang=lang) == concepts


def test_each_kind_of_unit(units):
    text = "a bank fears the earthquake and police strikes"
    assert units(text, "words") == ["bank", "fear", "earthquake", "police", "strike"]
    assert units(text, "leaves") == ["Earthquakes", "Police"]
    assert units(text, "broaders") == ["Natural disaster", "Geology", "Police"]
    assert units(text, "mixed") == ["Bank", "Earthquakes", "Police", "fear", "strike"]
    assert units("アオバ石油の火災です", "mixed", "ja") == ["石油", "アオバ", "火災"]


@pytest.mark.parametrize(
    ("name", "syntax"), [("a.rdf", "RDF_XML"), ("a.nt", "N_TRIPLES"), ("a.xml.gz", "RDF_XML")]
)
def test_every_syntax_gives_the_same_thesaurus(skos, tmp_path, name, syntax):
    content = pyoxigraph.serialize(pyoxigraph.parse(path=skos), format=getattr(pyoxigraph.RdfFormat, syntax))
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    assert read_skos(tmp_path / name) == read_skos(skos)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ttl", PREFIXES + ':a skos:prefLabel "Wheat"@en\n:b skos:prefLabel', "not valid Turtle.*line 4"),
        ("a.rdf", "<rdf:RDF><oops", "not valid RDF/XML"),
        ("a.ttl", "", "no concept with a label"),
        ("a.ttl", PREFIXES + ':a skos:prefLabel "Weizen"@de .', "no label in en.*are: de"),
        ("a.ttl", PREFIXES + ':a skos:prefLabel "Zeppelin"@en .', "holds any of the thesaurus's leaves"),
    ],
)
def test_a_useless_thesaurus_is_explained(stored, workspace_copy, tmp_path, name, text, message):
    workspace = workspace_copy(stored)
    with pytest.raises(TopictideError, match=message):
        workspace.analyze(thesaurus=written(tmp_path, text, name), units="leaves", jobs=1)
    assert workspace.runs().is_empty()


def test_cycles_are_left_out_with_a_warning(tmp_path, caplog):
    cycles = ":crops skos:broader :wheat . :police skos:broader :police ."
    broader = read_skos(written(tmp_path, planted_news.THESAURUS + cycles)).broader
    pairs = {tuple(uri.rpartition("/")[2] for uri in link) for link in broader}
    assert ("soy", "crops") in pairs
    assert not pairs & {("wheat", "crops"), ("crops", "wheat"), ("police", "police")}
    assert "The 3 links in such cycles" in caplog.text


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "nmf", "alpha": 0.0},
        {"method": "lda", "copies": True},
        {"method": "embedding", "level": 1},
        {"model": "any"},
        {"coupling": 1.0},
        {"units": "leaves"},
        {"units": "roots"},
        {"thesaurus": "absent.ttl"},
        {"method": "embedding", "model": "any", "preset": "paper"},
        {"colour": "red"},
    ],
)
def test_a_setting_that_cannot_apply_is_refused(stored, settings):
    with pytest.raises(TopictideError, match=list(settings)[-1]):
        stored.analyze(**settings)


def test_the_graph_holds_concepts_and_their_links(news):
    store = news.store
    names = dict(store.read(CONCEPT).select("id", "name").rows())
    links = {(names[one], names[other]) for one, other, _ in store.read(BROADER).rows()}
    assert store.read(THESAURUS).height == 1
    assert {("Wheat", "Crops"), ("Earthquakes", "Geology")} <= links
    wheat = store.read(MENTIONS, run="mixed").filter(pl.col("concept").str.ends_with("/wheat"))
    assert wheat.height == planted_news.posts()["text"].str.contains("wheat").sum()


@pytest.mark.parametrize(
    ("run", "kinds"),
    [
        ("leaves", {"farm": "stable", "money": "stable", "quake": "flash"}),
        ("mixed", {"farm": "stable", "money": "stable", "quake": "flash", "virus": "flash"}),
    ],
)
def test_planted_flash_and_stable_topics(news, run, kinds):
    found = news.turnover(run=run, limit=100)
    for story, kind in kinds.items():
        lineage = lineage_of(news, run, story)
        assert list(stories_of(news, lineage)) == [story]
        assert lineage in found[kind]["lineage"]


def test_turnover_counts_new_topics(news, tmp_path):
    found = news.turnover(run="mixed", slot="2021-03-04")
    found.figure(tmp_path / "turnover.svg")
    assert (found["counts"]["new"] > 0).arg_true().to_list() == [0, 3, 8]
    new = found["matrix"].filter(pl.max("weight").over("target") < 0.2)["target"].unique().item()
    assert set(planted_news.stories_of(news, new)) == {"quake"}
    assert "Earlier topic" in (tmp_path / "turnover.svg").read_text(encoding="utf-8")


def test_coverage_names_what_the_thesaurus_lacks(news, skos):
    found = news.coverage(skos, limit=60, sample=5)
    matched = (
        "wheat|soybean|barley|drought|earthquake|tremor|aftershock|tsunami|interest|inflation|bank|police"
    )
    assert (
        found["summary"]["tweets_matched"].item() == planted_news.posts()["text"].str.contains(matched).mean()
    )
    assert 0.2 < found["summary"]["text_matched"].item() < 0.5
    assert found["missing"].filter(word="zorbovirus")["first"].item().day == 9
    assert "wheat" not in found["missing"]["word"]
    assert [row["written"] in row["text"] for row in found["sample"].to_dicts()] == [True] * 5
    assert found["summary"].equals(news.coverage(run="leaves")["summary"])


def test_coverage_is_the_same_in_workers(news, skos, monkeypatch):
    monkeypatch.setattr("topictide.core.bundles.BUNDLE_TWEETS", 1)
    alone, shared = (news.coverage(skos, sample=5, jobs=jobs) for jobs in (1, 2))
    assert len(news.bundles()) > 2 and all(rows.equals(shared[name]) for name, rows in alone.items())


def test_queries_read_concepts(news):
    by_name = news.lifecycle("Earthquakes", run="leaves")
    assert [slot.day for slot in by_name["slot"].unique().sort()] == [4, 5]
    assert by_name.equals(news.lifecycle("tremors", run="leaves"))
    assert news.lifecycle("interest rates", run="mixed")["slot"].n_unique() == planted_news.DAYS
    assert news.lifecycle("zorbovirus", run="mixed")["events"][0].to_list() == ["birth"]
    labels = ("Earthquakes", "earthquakes", "TREMORS", 'concept:"tremors"')
    assert len({news.search(label, run="mixed").tweets for label in labels}) == 1
    assert news.search('"tremors"', run="mixed").tweets < news.search("tremors", run="mixed").tweets
    assert "Earthquakes" in news.show(by_name["lineage"][0])["words"]["word"]
    pairs = word_pairs(news, "leaves", by_name["slot"][0], ["Tsunami", "Earthquakes"])
    assert pairs.select("word", "other").rows() == [("Earthquakes", "Tsunami")]


@pytest.mark.parametrize("method", ["walk", "lda", "embedding"])
def test_any_method_runs_on_broaders(stored, workspace_copy, skos, method):
    workspace = workspace_copy(stored)
    workspace.analyze(method=method, thesaurus=skos, units="broaders", topics=4, until="2021-03-03", jobs=1)
    words = set(workspace.topics()["words"].explode())
    assert words == {"Crops", "Natural disaster", "Monetary policy", "Bank", "Police"}


def test_a_run_outlives_its_file(stored, workspace_copy, tmp_path):
    workspace, path = workspace_copy(stored), written(tmp_path, planted_news.THESAURUS)
    workspace.analyze("old", method="nmf", thesaurus=path, jobs=1)
    before = workspace.topics()
    written(tmp_path, planted_news.THESAURUS.replace("Wheat", "Tractor"))
    assert workspace.analyze("new", method="nmf", thesaurus=path, jobs=1).analysed == planted_news.DAYS
    path.unlink()
    workspace.rebuild(slot="1w", jobs=1)
    workspace.rebuild(slot="1d", jobs=1)
    assert Workspace(workspace.folder).topics(run="old").equals(before)
    assert "Tractor" in workspace.topics(run="new")["words"].explode()
    assert workspace.check(jobs=1).is_empty()
