"""The counts that a browser shows on each kind of page are found again in the exports, on both stores."""

from urllib.parse import parse_qs, quote, urlsplit

import polars as pl
import pytest

from tests.browser import NARROW, label_faults, settle
from topictide import Workspace

READ_PAGE = """() => ({
  facts: Object.fromEntries([...document.querySelectorAll(".heading .facts div")].map(
    (fact) => [fact.firstElementChild.textContent, fact.lastElementChild.textContent])),
  tables: Object.fromEntries([...document.querySelectorAll(".panel:has(table)")].map((panel) => {
    const names = [...panel.querySelectorAll("th")].map((cell) => cell.textContent);
    const row = (line) => Object.fromEntries([["href", line.querySelector("a")?.getAttribute("href")],
      ...[...line.cells].map((cell, place) => [names[place], cell.textContent.trim()])]);
    return [panel.id, [...panel.querySelectorAll("tbody tr")].map(row)];
  })),
})"""


@pytest.fixture(scope="module")
def police(data, tmp_path_factory):
    """Real posts with authors, mentions, two camps and a column of the user's."""
    posts = pl.read_csv(next((data / "camps").glob("trolls-police*")), infer_schema=False).sort("time")
    with Workspace(tmp_path_factory.mktemp("police")) as workspace:
        workspace.run(posts.tail(4_000), jobs=1)
        yield workspace


class Reader:
    def __init__(self, page):
        self.page, self.home = page, page.url.rstrip("/")

    def open(self, address):
        self.page.goto(self.home + address)
        self.shown = settle(self.page).evaluate(READ_PAGE)
        # The transition matrix has slanted labels, whose boxes overlap although their letters do not.
        assert address == "/turnover" or label_faults(self.page) == [], address
        return self

    def fact(self, name):
        return number(self.shown["facts"][name])

    def rows(self, panel):
        """Each row with the parameters of its first link."""
        rows = self.shown["tables"][panel]
        assert rows
        return [
            row | {name: own for name, (own,) in parse_qs(urlsplit(row["href"] or "").query).items()}
            for row in rows
        ]


def number(text):
    return int(text.replace(",", ""))


def people(rows):
    return rows["author"].drop_nulls().n_unique()


def check_what_happened(read, tweets):
    assert read.open("/").fact("Tweets") == tweets.height
    assert read.fact("Stories") == tweets["story"].drop_nulls().n_unique()
    listed = read.rows("what-happened")
    assert [number(row["Tweets"]) for row in listed] == [
        tweets.filter(story=row["id"]).height for row in listed
    ]

    story = max(listed, key=lambda row: number(row["Tweets"]))["id"]
    told = tweets.filter(story=story)
    peak = told["slot"].mode().min()
    later = tweets.filter(pl.col("slot") >= peak)
    assert read.open(f"/?since={peak:%Y%m%dT%H%M}").fact("Tweets") == later.height
    assert all(
        number(row["Tweets"]) == later.filter(story=row["id"]).height for row in read.rows("what-happened")
    )

    assert (read.open(f"/story?id={story}").fact("Tweets"), read.fact("Authors")) == (
        told.height,
        people(told),
    )
    assert all(
        number(row["Tweets"]) == told.filter(author=row["author"]).height for row in read.rows("authors")
    )
    lineages = read.rows("lineages")
    assert all(number(row["Tweets"]) == tweets.filter(lineage=row["id"]).height for row in lineages)

    assert read.open(lineages[0]["href"]).fact("Tweets") == tweets.filter(lineage=lineages[0]["id"]).height
    topic = tweets.filter(topic=(first := read.rows("topics")[0])["id"])
    assert (read.open(first["href"]).fact("Tweets"), read.fact("Authors")) == (topic.height, people(topic))

    assert read.open(f"/topics?slot={peak:%Y%m%dT%H%M}").fact("Tweets") == tweets.filter(slot=peak).height
    assert all(number(row["Tweets"]) == tweets.filter(topic=row["id"]).height for row in read.rows("topics"))

    found = tweets.filter(pl.col("text").str.contains(r"(?i)#blacklivesmatter\b"))
    read.open(f"/word?word={quote('#blacklivesmatter')}")
    assert (read.fact("Tweets"), read.fact("Authors")) == (found.height, people(found))
    assert read.open("/turnover").fact("Topics") == tweets["topic"].drop_nulls().n_unique()


def check_who(read, tweets, interactions):
    assert read.open("/authors").fact("Authors") == people(tweets)
    assert all(
        number(row["Tweets"]) == tweets.filter(author=row["author"]).height for row in read.rows("authors")
    )
    for row in read.open("/authors?sort=mentioned").rows("authors"):
        others = interactions.filter(pl.col("source") != row["author"], target=row["author"], kind="mention")
        assert number(row["Mentioned"]) == others.height

    own = tweets.filter(author=(busiest := tweets["author"].mode().min()))
    read.open(f"/author?author={quote(busiest)}")
    assert (read.fact("Tweets"), read.fact("Stories")) == (own.height, own["story"].drop_nulls().n_unique())
    assert all(number(row["Tweets"]) == own.filter(story=row["id"]).height for row in read.rows("stories"))

    for row in read.open("/groups?column=label").rows("groups"):
        cell = tweets.filter(pl.col("story").eq_missing(row.get("id")), label=row["Group"])
        assert number(row["Tweets"]) == cell.height
    read.open("/network")


def check_disagreement(read, tweets, authors, claims):
    members = tweets.join(authors.select("author", "camp"), on="author").drop_nulls("camp")
    sizes = members.group_by("camp").agg(pl.col("author").n_unique(), pl.len()).drop("camp")
    shown = [(number(row["Authors"]), number(row["Tweets"])) for row in read.open("/camps").rows("camps")]
    assert sorted(shown) == sorted(sizes.rows())

    assert read.open("/claims?sort=relays").fact("Claims") == claims.height
    listed = read.rows("claims")
    assert all(number(row["Relays"]) == claims.filter(tweet=row["tweet"])["relays"].item() for row in listed)
    claim = claims.filter(tweet=listed[0]["tweet"]).row(0, named=True)
    assert (read.open(listed[0]["href"]).fact("Relays"), read.fact("Challenges")) == (
        claim["relays"],
        claim["challenges"],
    )


def check(page, workspace):
    read, table = Reader(page), workspace.table
    tweets = table("tweets").join(
        table("assignments").select("key", "topic", "lineage", "story"), on="key", how="left"
    )
    check_what_happened(read, tweets)
    check_who(read, tweets, table("interactions"))
    check_disagreement(read, tweets, table("authors"), table("claims"))


def test_on_the_embedded_store_at_the_width_of_a_phone(browse, police):
    check(browse(police, width=NARROW), police)


def test_on_servers(browse, police, servers, tmp_path):
    police.copy(tmp_path, graph=servers.graph, catalog=servers.catalog)
    with Workspace(tmp_path) as served:
        check(browse(served), served)
