"""Which camps and tweets to describe: those of the corpus, or those of one story."""

from dataclasses import dataclass

import polars as pl

from graphstore.schema.camps import CAMP, MEMBER_OF
from graphstore.schema.corpus import TWEET
from graphstore.schema.rivals import RESEMBLES
from graphstore.schema.topics import ABOUT, PART_OF
from topictide.core.bundles import bundles
from topictide.core.runs import parse_id
from topictide.core.stores import Stores
from topictide.queries.camps import author_camps, camp_rows
from topictide.queries.stories import story_lineages, story_tweets

FEWEST_IN_STORY = 5
"""The corpus's camps meet in a story if two of them have this many authors there."""


@dataclass(frozen=True)
class Chosen:
    camps: pl.DataFrame
    tweets: pl.DataFrame
    """The `slot`, `id`, `author`, `camp` and `weight` of their members' tweets."""


def corpus_camps(workspace: Stores, run: str) -> Chosen:
    return _with_tweets(workspace, run, camp_rows(workspace, run))


def story_camps(workspace: Stores, story: str) -> Chosen:
    """Prefer camps that the corpus has, since they rest on more of each author. Else search the story's tweets."""
    run, in_story = parse_id(story)[0], story_tweets(workspace, story, ["author"]).drop("weight")
    camps, lineages = camp_rows(workspace, run), story_lineages(workspace, story)["lineage"]
    # A rumour and its correction may be two stories, so camps that were found on a subject are shown whole.
    on_subject = camps.filter(pl.col("lineages").list.eval(pl.element().is_in(lineages.implode())).list.any())
    if on_subject.height:
        return _with_tweets(workspace, run, on_subject)
    tweets = in_story.join(author_camps(workspace, run), on="author", maintain_order="left")
    present = (
        tweets.group_by("camp").agg(pl.col("author").n_unique()).filter(pl.col("author") >= FEWEST_IN_STORY)
    )
    met = camps.join(present, on="camp", how="semi", maintain_order="left").filter(
        pl.len().over("division") > 1
    )
    if met.height:
        return Chosen(met, tweets.join(met, on="camp", how="semi", maintain_order="left"))
    return _search(workspace, story, in_story)


def _search(workspace: Stores, story: str, in_story: pl.DataFrame) -> Chosen:
    from analytics.camps.find import CampSettings
    from topictide.topics.camps.evidence import read_texts
    from topictide.topics.camps.finding import search

    run, store, sizes = parse_id(story)[0], workspace.store, dict(in_story["slot"].value_counts().rows())
    about = (
        store.read(ABOUT, run=run, slots=slots).filter(pl.col("tweet").is_in(in_story["id"].implode()))
        for slots in bundles(sizes)
    )
    found = search(
        store,
        story,
        read_texts(workspace, about),
        store.read(RESEMBLES, run=run),
        CampSettings().for_subjects(),
    )
    return Chosen(
        found[CAMP].rename({"id": "camp"}),
        in_story.join(found[MEMBER_OF], on="author", maintain_order="left"),
    )


def _with_tweets(workspace: Stores, run: str, camps: pl.DataFrame) -> Chosen:
    """Camps that were found on one subject get only their tweets on it."""
    store, members = workspace.store, author_camps(workspace, run).join(camps, on="camp", how="semi")
    lineages = store.read(PART_OF, run=run, columns=["topic", "lineage"])
    on_subject = camps.select("camp", lineage="lineages").explode("lineage").with_columns(on_subject=True)
    whole = camps.filter(pl.col("lineages").list.len() == 0)["camp"]
    parts = []
    for slots in workspace.bundles(None if camps.height else ()):
        about = store.read(ABOUT, run=run, slots=slots, columns=["tweet", "topic"]).join(lineages, on="topic")
        parts.append(
            store.read(TWEET, slots=slots, columns=["slot", "id", "author"])
            .join(members, on="author", maintain_order="left")
            .join(about, left_on="id", right_on="tweet", maintain_order="left")
            .join(on_subject, on=["camp", "lineage"], how="left", maintain_order="left")
            .filter(pl.col("on_subject") | pl.col("camp").is_in(whole.implode()))
            .select("slot", "id", "author", "camp", "weight")
        )
    return Chosen(camps, pl.concat(parts))
