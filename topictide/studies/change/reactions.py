"""`reactions`: the sentiment of each lineage over time, and of the replies to its tweets."""

from pathlib import Path

import polars as pl

from graphstore.schema.corpus import TWEET
from graphstore.schema.topics import ABOUT, PART_OF
from topictide.core.bundles import bundles
from topictide.core.results import Result
from topictide.core.runs import consistent, parse_id, run_name
from topictide.core.slots import Timescale
from topictide.core.stores import Stores
from topictide.queries.bundled import each_bundle
from topictide.queries.topics import lineage_rows, members
from topictide.studies.change import emotions
from topictide.studies.change.passages import JOIN
from topictide.studies.change.sentiment import Scorer, report_gaps

SCORES = ("sentiment", "emotions", "covered", "lang", "wording")
SIDES = {"tweets": "", "replies": "reply_"}


class Reactions(Result):
    """Sentiment in total and by slot. The figure is the first lineage's, over time."""

    lineages: pl.DataFrame
    slots: pl.DataFrame
    scale: Timescale


@consistent
def reactions(
    workspace: Stores, id: str | None = None, *, run: str | None = None, lexicon: str | Path | None = None
) -> Reactions:
    """Return the sentiment of one lineage or of all, in total and by slot.

    A reply counts in its own slot, for the lineage of the tweet that it answers. Retweets are left out.
    An `emotion` is named only where it stands out from the whole corpus.

    >>> overall = workspace.reactions().lineages.select("label", "sentiment")
    """
    run = run_name(workspace, parse_id(id)[0] if id else run)
    scorer, store, lineages = Scorer.of(workspace, lexicon), workspace.store, lineage_rows(workspace, run)
    chosen = members(workspace, id) if id else store.read(PART_OF, run=run)
    lineages = lineages.join(chosen, on="lineage", how="semi", maintain_order="left")
    lineages = lineages if id else lineages.filter(~pl.col("hidden"))
    first = chosen["slot"][0] if id else None
    sizes = {slot: size for slot, size in workspace.slot_sizes().items() if not first or slot >= first}

    def lineage_of(slots: list) -> pl.DataFrame:
        about = store.read(ABOUT, run=run, slots=slots, columns=["tweet", "topic"])
        return about.join(chosen.select("topic", "lineage"), on="topic").select("lineage", id="tweet")

    def scored(slots: list) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
        rows = store.read(
            TWEET, slots=slots, columns=["slot", "id", "lang", "words", "reply_to", "retweet_of"]
        )
        rows = rows.filter(pl.col("retweet_of").is_null()).join(
            lineage_of(slots), on="id", how="left", maintain_order="left"
        )
        rows = scorer.score(rows.filter(pl.col("lineage").is_not_null() | pl.col("reply_to").is_not_null()))
        rows = rows.with_columns(wording=pl.col("words").list.join(JOIN).hash())
        return (
            _summed(rows.drop_nulls("lineage")),
            rows.drop_nulls("reply_to").select("slot", "reply_to", *SCORES),
            rows.group_by("lang", "covered").agg(weight=pl.len()),
        )

    own, replies, languages = zip(*each_bundle(scored, bundles(sizes)), strict=True)
    report_gaps(pl.concat(languages), required=True)
    answers = pl.concat(replies)
    answered = [
        _summed(answers.join(lineage_of(slots), left_on="reply_to", right_on="id"))
        for slots in (bundles(sizes) if answers.height else [[]])
    ]
    sides = {"tweets": pl.concat(own), "replies": pl.concat(answered)}
    rates = emotions.baseline(workspace, scorer)
    named = lineages.select("lineage", "label")
    return Reactions(
        lineages=named.join(_averaged(sides, ["lineage"], rates), on="lineage", maintain_order="left"),
        slots=named.join(
            _averaged(sides, ["lineage", "slot"], rates), on="lineage", maintain_order="left_right"
        ),
        scale=workspace.timescale(),
    )


def _summed(scored: pl.DataFrame) -> pl.DataFrame:
    """Return sums for each lineage and slot, and a tally of the emotions of its distinct texts."""
    sentiment = pl.col("sentiment")
    sums = scored.group_by("lineage", "slot").agg(
        count=pl.len(), scored=sentiment.count(), total=sentiment.sum(), negative=(sentiment < 0).sum()
    )
    felt = emotions.tally(scored.unique(["lineage", "slot", "lang", "wording"]), ["lineage", "slot"])
    return pl.concat([sums, felt], how="diagonal")


def _averaged(sides: dict[str, pl.DataFrame], keys: list[str], rates: pl.DataFrame) -> pl.DataFrame:
    frames = []
    for name, prefix in SIDES.items():
        means = (
            sides[name]
            .group_by(keys)
            .agg(
                pl.sum("count").cast(pl.Int64).alias(name),
                (pl.sum("total") / pl.sum("scored")).fill_nan(None).round(6).alias(f"{prefix}sentiment"),
                (pl.sum("negative") / pl.sum("scored")).fill_nan(None).round(6).alias(f"{prefix}negative"),
            )
        )
        main = emotions.standing_out(sides[name].drop_nulls("texts"), keys, rates)
        frames.append(
            means.join(main.select(*keys, pl.col("emotion").name.prefix(prefix)), on=keys, how="left")
        )
    both = frames[0].join(frames[1], on=keys, how="full", coalesce=True)
    return both.with_columns(pl.col(*SIDES).fill_null(0)).sort(keys)
