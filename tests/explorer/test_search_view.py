"""The search box: its counts, its pages, and the names and concepts that it leads to."""

from urllib.parse import parse_qsl, urlsplit

from topictide.explorer import Visit
from topictide.explorer.views.graph import graph
from topictide.explorer.views.word import word


def page_for(workspace, **parameters):
    page = word(Visit(workspace, "/word", parameters))
    return page, {panel.id: panel for panel in page.panels}


def test_it_counts_and_pages_as_search_does(demo_en):
    query = '"the rain" -fire'
    found, (page, panels) = demo_en.search(query, limit=15, page=2), page_for(demo_en, word=query, page="2")
    assert (page.facts["Tweets"], page.facts["Authors"]) == (found.tweets, found.authors)
    assert found.reading in page.lead
    assert panels["in-context"].rows["text"].equals(found.matches["text"])
    assert panels["in-context"].all_rows().height == found.tweets


def test_it_lists_stories_and_authors_by_name(demo_en):
    story, label = demo_en.stories().select("story", "label").row(0)
    assert page_for(demo_en, word=label.upper())[1]["names"].rows["id"][0] == story
    author, name = demo_en.search("rain").top_authors.select("author", "name").row(0)
    assert page_for(demo_en, word=f"@{name}")[1]["names"].rows["id"][0] == author


def test_the_graph_starts_from_a_word_or_from_a_querys_topics(demo_en):
    def opened(start):
        return set(graph(Visit(demo_en, "/graph", {"start": start})).panels[0].rows["node"])

    assert opened("Rains") == {"word:rain"}
    assert {node.partition(":")[0] for node in opened('"the rain"')} == {"topic"}


def test_a_broader_concept_has_the_tweets_of_its_narrower_ones(news):
    page, panels = page_for(news, word="tremors", run="leaves")
    thesaurus = panels["in-the-thesaurus"]
    link = thesaurus.columns[1].href(thesaurus.rows.filter(name="Natural disaster").row(0, named=True))
    broader, _ = page_for(news, **dict(parse_qsl(urlsplit(link).query)))
    assert (broader.kind, broader.title) == ("Concept", "Natural disaster")
    assert "narrower" in broader.lead
    assert broader.facts["Tweets"] >= page.facts["Tweets"]
