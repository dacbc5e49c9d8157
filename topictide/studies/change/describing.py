"""What happened at a break: the words that moved, typical tweets, new topics and the nearest event."""

from collections.abc import Collection
from datetime import datetime
from functools import partial

import numpy as np
import polars as pl

from analytics.change.contexts import shifts
from graphstore.catalog.tables import EVENTS
from graphstore.schema.corpus import TWEET
from graphstore.schema.tables import TIME, WORDS
from topictide.core.cache import Cache, slot_digests
from topictide.queries.hiding import without_hidden_tweets
from topictide.queries.topics import lineage_rows
from topictide.queries.tweets import OWN_ID
from topictide.studies.change.subjects import Subject
from topictide.studies.change.timeline import Timeline

SIDE = 8
"""The most slots of the stream that are compared on each side of a break."""
SHOWN_WORDS, SHOWN_TWEETS, SHOWN_TOPICS = 8, 3, 3
CANDIDATES = 50
EXCERPT = 280


def with_words(subject: Subject, found: pl.DataFrame, kept: Cache | None = None) -> pl.DataFrame:
    """Give each break its `index` and `time`, the `ratio` of frequencies, and the words that `rose` and `fell`.

    Those of the whole stream may be `kept`.
    """
    slots, moved, digests = subject.timeline.slots, [], slot_digests(kept.workspace) if kept else {}
    edges, reach = [0, *found["place"], slots.height], slots.height if subject.name else SIDE
    for start, split, stop in zip(edges, edges[1:], edges[2:], strict=False):
        around = slots["slot"][max(start, split - reach) : min(stop, split + reach)]
        rates = [
            subject.mentions[side, 1].sum() / subject.totals[side, 1].sum()
            for side in (slice(start, split), slice(split, stop))
        ]
        ratio = round(rates[1] / rates[0], 6) if subject.name and rates[0] else None
        shift = partial(_moved, subject, around, slots["slot"][split])
        words = (
            kept.rows([[digests[slot] for slot in around], slots["slot"][split]], shift) if kept else shift()
        )
        moved.append((ratio, *words.row(0)))
    places = slots[found["place"]].select("index", time="slot")
    words = pl.DataFrame(moved, {"ratio": pl.Float64, "rose": WORDS, "fell": WORDS}, orient="row")
    return places.hstack(found.select("kind", pl.col("strength").round(3))).hstack(words)


def _moved(subject: Subject, around: pl.Series, split: datetime) -> pl.DataFrame:
    words, late = subject.words(around), pl.col("slot") >= split
    moved = risen_and_fallen(words.filter(~late), words.filter(late), words.filter(slot=split))
    return pl.DataFrame([moved], {"rose": WORDS, "fell": WORDS}, orient="row")


def risen_and_fallen(
    before: pl.DataFrame, after: pl.DataFrame, first: pl.DataFrame | None = None
) -> tuple[list[str], list[str]]:
    """Compare two sets of rows of `word` and `weight`.

    Given the `first` rows of `after`, a word's shift is the geometric mean of those there and in all of `after`,
    or 0 if they differ in sign. So what came later does not name the change.
    """
    sides = {"was": before, "now": after, "first": after if first is None else first}
    rows = (own.select("word", pl.col("weight").cast(float).alias(side)) for side, own in sides.items())
    both = pl.concat(rows, how="diagonal").group_by("word", maintain_order=True).agg(pl.sum(*sides).round(6))
    lasting, at_once = (shifts(both["was"].to_numpy(), both[side].to_numpy()) for side in ("now", "first"))
    both = both.with_columns(shift=np.sign(lasting) * np.sqrt((lasting * at_once).clip(0)))

    def most(moved: pl.Expr, side: str) -> list[str]:
        own = _leaders(both.filter(moved > 0, pl.col(side) > 1), moved, SHOWN_WORDS, "word")
        return own["word"].to_list()

    return most(pl.col("shift"), "now"), most(-pl.col("shift"), "was")


def _leaders(rows: pl.DataFrame, score: pl.Expr, count: int, *ties: str | pl.Expr) -> pl.DataFrame:
    """Return the rows that score most, in order, without sorting the rest."""
    rows = rows.with_columns(score=score).filter(pl.col("score") >= pl.col("score").top_k(count).min())
    return rows.sort(-pl.col("score"), *ties, maintain_order=True).head(count).drop("score")


def with_tweets(subject: Subject, breaks: pl.DataFrame, run: str | None) -> pl.DataFrame:
    """Add the `tweets` of each break's first slot that hold most of the words that rose, with ids and times.

    None is from a lineage that is hidden in `run`.
    """
    slots = subject.timeline.slots["slot"]
    if subject.kept is not None:
        slots = subject.kept["slot"].unique().sort()
    chosen, visible = [], partial(without_hidden_tweets, subject.timeline.workspace, run)
    for time, end, rose in breaks.select("time", pl.col("time").shift(-1).alias("end"), "rose").iter_rows():
        soon = slots.filter((slots >= time) & (slots < end if end else True)).head(1)
        chosen.append(typical(visible(subject.passages(soon, rose)), rose) if len(soon) else None)
    shown = [quoted(subject.timeline, own) if own is not None else ([], [], []) for own in chosen]
    columns = {"tweets": WORDS, "tweet_ids": WORDS, "tweet_times": pl.List(TIME)}
    return breaks.hstack(pl.DataFrame(shown, columns, orient="row"))


def typical(rows: pl.DataFrame, words: list[str], most: int = SHOWN_TWEETS) -> pl.DataFrame:
    """Return the passages that are most about these words, of which the first count most.

    No two share more than half their words.
    """
    held = sum(
        (pl.col("words").list.contains(word) / (rank + 2) for rank, word in enumerate(words)), pl.lit(0)
    )
    fit = held / (pl.col("words").list.len() + 4).sqrt()
    best = _leaders(rows, fit, CANDIDATES, -pl.col("copies"), "slot", "id")
    kept: dict[int, set[str]] = {}
    for at, own in enumerate(map(set, best["words"].to_list())):
        if len(kept) < most and all(len(own & other) <= len(own | other) / 2 for other in kept.values()):
            kept[at] = own
    return best[list(kept)]


def quoted(timeline: Timeline, rows: pl.DataFrame) -> tuple[list[str], list[str], list[datetime]]:
    """Return the texts, ids and times of passages. A long text gives the part with most of the passage's words."""
    if timeline.ngrams:
        return rows["id"].str.splitn(" ", 2).struct[1].to_list(), rows["id"].to_list(), rows["slot"].to_list()
    slots: Collection[datetime] = rows["slot"].unique().to_list()
    columns, where = ["id", "source_id", "text", "time"], {"id": rows["id"].to_list()}
    stored = timeline.workspace.store.read(TWEET, slots=slots, columns=columns, where=where)
    found = rows.join(stored, on="id", maintain_order="left")
    texts = [_excerpt(text, words) for text, words in found.select("text", "words").iter_rows()]
    return texts, found.select(OWN_ID)["source_id"].to_list(), found["time"].to_list()


def _excerpt(text: str, words: list[str]) -> str:
    if len(text) <= 2 * EXCERPT:
        return text
    lowered, stems = text.lower(), {word[: max(4, len(word) - 2)] for word in words}
    starts = range(0, len(text), EXCERPT // 8)
    start = max(starts, key=lambda at: sum(stem in lowered[at : at + EXCERPT] for stem in stems))
    part = text[max(0, start - 20) : start + EXCERPT + 20].split(" ")
    return f"…{' '.join(part[1:-1] or part)}…"


def with_topics(subject: Subject, breaks: pl.DataFrame, run: str | None) -> pl.DataFrame:
    """Add the `lineages` born in each break's slot or the next, with their labels as `topics`."""
    born: list[tuple[list[str], list[str]]] = [([], [])] * breaks.height
    if run and breaks.height:
        workspace = subject.timeline.workspace
        lineages = lineage_rows(workspace, run).filter(~pl.col("hidden"))
        ends = workspace.calendar.ends(breaks["time"])
        for at, (time, end, rose) in enumerate(
            zip(breaks["time"], ends, breaks["rose"].to_list(), strict=True)
        ):
            shared = (
                pl.col("words").list.set_intersection(pl.lit([*rose, *subject.own_words], WORDS)).list.len()
            )
            own = lineages.filter(pl.col("start").is_between(time, end), shared >= (2 if subject.name else 0))
            own = own.sort(shared, descending=True, maintain_order=True).head(SHOWN_TOPICS)
            born[at] = own["label"].to_list(), own["lineage"].to_list()
    return breaks.hstack(pl.DataFrame(born, {"topics": WORDS, "lineages": WORDS}, orient="row"))


def with_events(subject: Subject, breaks: pl.DataFrame) -> pl.DataFrame:
    events = pl.DataFrame(subject.timeline.workspace.catalog.rows(EVENTS), {"time": TIME, "text": pl.String})
    events = events.select(event="text", event_time="time")
    return breaks.join_asof(
        events, left_on="time", right_on="event_time", strategy="nearest", check_sortedness=False
    )
