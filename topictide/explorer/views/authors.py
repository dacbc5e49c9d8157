"""Who said it: the authors of the corpus or a story, their network, and the accounts that post together."""

from typing import cast, get_args

import polars as pl

from graphstore.schema.authors import INTERACTIONS
from graphstore.schema.corpus import SLOT
from topictide.core.stores import Stores
from topictide.explorer import Column, Link, Page, Panel, Select, View, Visit
from topictide.explorer.page import Row
from topictide.explorer.panels import PAGE, author_column, paging, story_choice, story_link
from topictide.figures.network import Node, network_figure
from topictide.figures.theme import MUTED, Spec, colour, tint
from topictide.queries.authors.listing import AuthorOrder, authors, coposting_groups, ranked
from topictide.queries.authors.network import author_network
from topictide.queries.authors.profiles import AUTOMATED
from topictide.queries.camps import camp_rows

CENTRAL, PARTNERS = 12, 3
ORDERS = dict(
    zip(
        get_args(AuthorOrder),
        ("Tweets", "Retweeted", "Answered", "Mentioned", "PageRank", "Followers", "Automated"),
        strict=True,
    )
)
NO_AUTHORS = "These tweets name no authors."


def authors_page(visit: Visit) -> Page:
    sort = visit.text("sort") if visit.text("sort") in ORDERS else "tweets"
    rows = visit.remember(_authors, visit.run, visit.text("story"))
    rows = rows if sort == "tweets" else ranked(rows, cast(AuthorOrder, sort))
    offset, place, links = paging(visit, rows.height, "authors")
    listed = Panel(
        "Authors",
        f"{place}. Those who are only retweeted, answered or mentioned have no tweets. "
        f"An account looks automated from a score of {AUTOMATED}.",
        rows=rows.slice(offset, PAGE).with_columns(name=pl.coalesce("name", "author")),
        all_rows=lambda: rows,
        columns=[
            author_column(visit),
            Column("first", "First tweet", format="exact", minor=True),
            Column("stories", minor=True),
            Column("retweeted"),
            Column("retweeters", "By", minor=True),
            Column("replied", "Answered", minor=True),
            Column("mentioned", minor=True),
            Column("automated", format=".2f", minor=True),
            Column("tweets", bar=True),
        ],
        links=links,
        empty=NO_AUTHORS,
    )
    posters = rows.filter(pl.col("tweets") > 0)
    return Page(
        "Authors",
        [listed, *([] if visit.text("story") else _groups(visit))],
        facts={"Authors": posters.height, "Look automated": (posters["automated"] >= AUTOMATED).sum()},
        controls=[story_choice(visit), Select("sort", "Most first", ORDERS, sort)],
        links=[story_link(visit)],
    )


def _authors(workspace: Stores, run: str, story: str) -> pl.DataFrame:
    return authors(workspace, story=story or None, run=run)


def _groups(visit: Visit) -> list[Panel]:
    groups = visit.remember(coposting_groups)
    panel = Panel(
        "Accounts that post together",
        "Each group keeps posting the same texts or links within a minute. That does not prove automation.",
        rows=groups.with_columns(pl.col("names").list.head(5), author=pl.col("members").list.first()),
        all_rows=lambda: groups,
        columns=[
            author_column(visit, "names", "Some of its accounts"),
            Column("authors", "Accounts"),
            Column("together", "Within a minute", minor=True),
            Column("tweets", bar=True),
        ],
        folded=True,
    )
    return [panel] * bool(groups.height)


def network_page(visit: Visit) -> Page:
    people, edges = visit.remember(_network, visit.run, visit.text("story"))
    camps = visit.remember(camp_rows, visit.run)
    colours = {camp: colour(place) for place, camp in enumerate(camps["camp"])}
    places = {author: place for place, author in enumerate(people["author"])}

    def chart(width: int) -> Spec:
        nodes = [
            Node(
                name or id,
                colours.get(camp, MUTED),
                strong=id in edges["target"],
                href=visit.url("/author", author=id),
            )
            for id, name, camp in people.select("author", "name", "camp").rows()
        ]
        strength = (pl.col("count") / pl.max("count")).sqrt()
        lines = [
            (places[a], places[b], own) for a, b, own in edges.select("source", "target", strength).rows()
        ]
        return network_figure(nodes, lines, width, 480)

    panel = Panel(
        "Who refers to whom",
        f"The {CENTRAL} authors with the highest PageRank, drawn dark, each with the {PARTNERS} who most often "
        "retweet, quote, answer or mention them. Click an author to open them.",
        chart=chart,
        legend={
            label: tint(colours[camp], 0.45)
            for camp, label in camps.select("camp", "label").rows()
            if camp in people["camp"]
        },
        rows=edges,
        empty="No author here retweets, quotes, answers or mentions another.",
        name="network",
    )
    return Page("Network", [panel], controls=[story_choice(visit)], links=[story_link(visit)])


def _network(workspace: Stores, run: str, story: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the authors to draw, and the `count` of references from each `source` to a central `target`."""
    people = Visit(workspace).remember(_authors, run, story)
    central = ranked(people, "pagerank", CENTRAL)["author"].to_list()
    if story:
        edges = author_network(workspace, story)[1].select("source", "target", count="weight")
    else:
        columns, where = ["source", "target", "count"], {"target": central}
        edges = pl.concat(
            workspace.store.read(table, columns=columns, where=where) for table in INTERACTIONS.values()
        )
    strongest = (
        edges.filter(pl.col("target").is_in(central), pl.col("source") != pl.col("target"))
        .group_by("source", "target")
        .agg(pl.sum("count").cast(pl.Int64))
        .sort("count", "source", "target", descending=[True, False, False])
        .filter(pl.int_range(pl.len()).over("target") < PARTNERS)
    )
    drawn = people.filter(pl.col("author").is_in([*strongest["source"], *strongest["target"]]))
    return ranked(drawn, "pagerank"), strongest


def story_panels(visit: Visit, story: Row) -> list[Link]:
    pages = {"All its authors": "/authors", "Their network": "/network"} if story["authors"] else {}
    return [Link(text, visit.url(path, story=story["story"])) for text, path in pages.items()]


def _named(workspace: Stores) -> bool:
    return bool(workspace.store.read(SLOT, columns=["authors"])["authors"].sum())


def has_authors(visit: Visit) -> bool:
    return visit.remember(_named)


VIEWS = [
    View("/authors", authors_page, "Authors", 31, "Who said it", offered=has_authors, prepared={}),
    View("/network", network_page, "Network", 32, "Who said it", offered=has_authors),
]
