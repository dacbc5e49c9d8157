"""All the evidence on two rivals, or on a turn to denial. It never says which side is right."""

from datetime import datetime
from itertools import permutations

import polars as pl

from graphstore.schema.tables import TIME
from topictide.core.bundles import bundles
from topictide.core.errors import TopictideError
from topictide.core.results import Result
from topictide.core.runs import consistent, is_story, parse_id
from topictide.core.slots import Timescale
from topictide.core.stores import Stores
from topictide.queries.contrast import IS_DISTINCTIVE, contrast
from topictide.queries.stories import story_lineages, story_row
from topictide.queries.topics import members
from topictide.queries.tweets import about, kept_columns, presented, with_tweets
from topictide.studies.rivals.listing import by_lineages, stored_pairs
from topictide.topics.rivals.cues import any_word, contradicts, denies

SIDES = ("first", "second")
# Words and typical tweets come from this many topics of each side, and this many tweets of each topic.
READ_TOPICS = 6
READ_TWEETS = 2_000


class Rivalry(Result):
    """The evidence on a pair. The figure is both sides over time."""

    pair: pl.DataFrame
    words: pl.DataFrame
    denials: pl.DataFrame
    tweets: pl.DataFrame
    course: pl.DataFrame
    switched: pl.DataFrame
    scale: Timescale


@consistent
def rivalry(workspace: Stores, topic: str, rival: str | None = None, *, limit: int = 10) -> Rivalry:
    """Lay out the evidence on a pair, given a story, lineage or topic of one side or both.

    The `first` side began earlier. There are `limit` words and tweets of each side.

    >>> topic, rival = workspace.rivals().select("topic", "rival").row(0)
    >>> chart = workspace.rivalry(topic, rival).figure()
    """
    edges = _edges(workspace, [topic] if rival is None else [topic, rival])
    pair = by_lineages(edges).drop("hidden")
    topics = _sides(workspace, edges)
    if pair["kind"][0] == "turn":
        nearest = pl.col("slot").sub(pair["slot"][0]).abs().rank("ordinal").over("side")
        around = topics.filter((pl.col("side") == "second") | (pl.col("slot") < pair["slot"][0]))
        read = around.filter(nearest <= READ_TOPICS // 2)
    else:
        read = topics.filter(
            pl.col("topic").is_in([*edges["topic"][:READ_TOPICS], *edges["rival"][:READ_TOPICS]])
        )
    sample = about(workspace, read).filter(pl.col("rank") <= READ_TWEETS)
    tweets = with_tweets(workspace, sample).join(
        read.select("topic", "side"), on="topic", maintain_order="left"
    )
    words, course = _words(tweets), _course(topics, pair)
    # A turn is shown by the tweets that make it.
    turning = any_word(contradicts) & (pl.col("side") == "second")
    typical = (
        tweets.sort("side", ~turning if pair["kind"][0] == "turn" else "rank", "rank", "slot", "topic")
        .unique(["side", "words"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("side") < limit)
    )
    shown = presented(typical, kept_columns(workspace), "topic", "weight", "rank")
    spans = _author_spans(workspace, topics, pair["time"][0] if pair["kind"][0] == "turn" else None)
    authors = spans["author"].n_unique()
    return Rivalry(
        pair=pair.with_columns(
            overtaken=_overtaken(course), authors=authors, on_both_sides=spans.height - authors
        ),
        words=_distinctive_words(words, limit),
        denials=_denials(words, limit),
        tweets=shown.select(typical["side"].alias("side"), pl.exclude("side")),
        course=course,
        switched=_switched(spans),
        scale=workspace.timescale(),
    )


def _edges(workspace: Stores, ids: list[str]) -> pl.DataFrame:
    """Return the edges between the two lineages that these ids point to, the best first."""
    lineages = [_lineages(workspace, id) for id in ids]
    pairs = stored_pairs(workspace, parse_id(ids[0])[0])
    named = pl.sum_horizontal(pl.concat_list("topic", "rival").list.contains(id) for id in ids)
    found = pairs.filter(
        pl.any_horizontal(
            pl.all_horizontal(pl.col(end).is_in(own) for end, own in zip(ends, lineages, strict=False))
            for ends in permutations(("lineage", "rival_lineage"))
        )
    )
    if found.is_empty():
        what = (
            f"{ids[0]} has no rival and no turn" if len(ids) == 1 else f"{ids[0]} and {ids[1]} are not rivals"
        )
        raise TopictideError(f"{what}.\n`topictide rivals` lists the pairs.")
    best = found.sort(named, descending=True, maintain_order=True).row(0, named=True)
    return pairs.filter(**{name: best[name] for name in ("kind", "lineage", "rival_lineage")})


def _lineages(workspace: Stores, id: str) -> list[str]:
    """Return the lineages that an id stands for: all of a story's, or else one."""
    if not is_story(id):
        return [members(workspace, id)["lineage"][0]]
    return [*story_row(workspace, id)["lineage"].drop_nulls(), *story_lineages(workspace, id)["lineage"]]


def _sides(workspace: Stores, edges: pl.DataFrame) -> pl.DataFrame:
    """Return the topics of both sides, each with its `side`."""
    best = edges.row(0, named=True)
    first, second = (members(workspace, best[name]) for name in ("lineage", "rival_lineage"))
    if best["kind"] == "turn":
        second = second.filter(pl.col("slot") >= best["slot"])
        first = first.join(second, on="topic", how="anti")
    elif best["lineage"] == best["rival_lineage"]:
        first, second = (
            first.filter(pl.col("topic").is_in(edges[end].implode())) for end in ("topic", "rival")
        )
    return pl.concat(
        own.with_columns(side=pl.lit(side)) for side, own in zip(SIDES, (first, second), strict=True)
    )


def _words(tweets: pl.DataFrame) -> pl.DataFrame:
    """Count the distinct texts of each side that hold each word."""
    shares = contrast(tweets.unique(["side", "words"]).select(group="side", items="words"))
    return shares.rename({"group": "side", "item": "word", "count": "texts"}).with_columns(
        denies=denies(pl.col("word"))
    )


def _distinctive_words(words: pl.DataFrame, limit: int) -> pl.DataFrame:
    """Return the words that tell each side from the other, and those that they share."""
    share, other = pl.col("share"), pl.col("other_share")
    apart = words.filter(IS_DISTINCTIVE, pl.col("texts") > 1)
    both = words.filter(share <= 2 * other, other <= 2 * share, side="first").with_columns(
        side=pl.lit("both"), gap=pl.min_horizontal(share, other)
    )
    return pl.concat(
        own.sort("gap", "word", descending=[True, False]).head(limit).drop("gap", "texts")
        for own in (apart.filter(side="first"), apart.filter(side="second"), both)
    )


def _denials(words: pl.DataFrame, limit: int) -> pl.DataFrame:
    return (
        words.filter(contradicts(pl.col("word")), pl.col("texts") > 0)
        .sort("side", "denies", "texts", "word", descending=[False, True, True, False])
        .filter(pl.int_range(pl.len()).over("side") < limit)
        .select("side", "word", "texts", "share")
    )


def _course(topics: pl.DataFrame, pair: pl.DataFrame) -> pl.DataFrame:
    """Return both sides' tweets in every slot where either has any."""
    sides = pl.DataFrame({"side": SIDES, "label": [pair["label"][0], pair["rival_label"][0]]})
    totals = topics.group_by("slot", "side").agg(
        pl.sum("tweets"),
        denial=pl.sum("denying") / pl.sum("texts"),
        negation=pl.sum("negating") / pl.sum("texts"),
    )
    return (
        totals.select(pl.col("slot").unique())
        .join(sides, how="cross")
        .join(totals, on=["slot", "side"], how="left")
        .with_columns(pl.col("tweets").fill_null(0))
        .with_columns(share=pl.col("tweets") / pl.sum("tweets").over("slot"))
        .select("slot", "side", "label", "tweets", "share", "denial", "negation")
        .sort("slot", "side")
    )


def _overtaken(course: pl.DataFrame) -> pl.Expr:
    """The slot that best parts a time when the first side led from one when the second did, if there is one."""
    first, second = (course.filter(side=side) for side in SIDES)
    lead = (first["tweets"] - second["tweets"]).cum_sum()
    last = int(lead.arg_max() or 0)
    return pl.lit(first["slot"][last + 1] if lead[last] > max(lead[-1], 0) else None, TIME)


def _author_spans(workspace: Stores, topics: pl.DataFrame, turn: datetime | None) -> pl.DataFrame:
    """Return a row for each `author` and `side`, from the `time` of their first tweet there `until` their last.

    Around a `turn`, the same topic holds both sides. The first side is then a tweet before the turn that neither
    denies nor negates, and the second a tweet from the turn on that does.
    """
    spans = []
    for slots in bundles(dict(topics.group_by("slot").agg(pl.sum("tweets")).iter_rows())):
        own = topics.filter(pl.col("slot").is_in(slots))
        posts = with_tweets(workspace, about(workspace, own), ["author", "author_name", "time", "words"])
        if turn:
            after = pl.col("time") >= turn
            posts = posts.filter(after == any_word(contradicts)).with_columns(
                side=pl.when(after).then(pl.lit("second")).otherwise(pl.lit("first"))
            )
        else:
            posts = posts.join(own.select("topic", "side"), on="topic")
        spans.append(_spans(posts.with_columns(until="time")))
    return _spans(pl.concat(spans))


def _switched(sides: pl.DataFrame) -> pl.DataFrame:
    """Return the authors who posted on one side and then only on the other."""
    return (
        sides.join(sides, on="author", suffix="_next")
        .filter(pl.col("until") < pl.col("time_next"))
        .select(
            "author", author_name="author_name_next", from_side="side", to_side="side_next", time="time_next"
        )
        .sort("time", "author")
    )


def _spans(posts: pl.DataFrame) -> pl.DataFrame:
    by_side = posts.drop_nulls("author").group_by("author", "side")
    return by_side.agg(pl.max("author_name"), pl.min("time"), pl.max("until"))
