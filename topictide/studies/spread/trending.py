"""`trending`: the stories, hashtags, words and lineages that burst."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics.spread.scan import LEAST_COUNT, scan
from graphstore.catalog.tables import RUNS
from graphstore.schema.corpus import OCCURS, SLOT, TWEET
from graphstore.schema.tables import TIME
from topictide.core.bundles import bundles
from topictide.core.errors import TopictideError, check_choice
from topictide.core.runs import consistent, run_name
from topictide.core.stores import Stores
from topictide.queries.stories import MAIN_KINDS, story_rows, story_volumes
from topictide.queries.topics import lineage_rows, topic_rows

BurstKind = Literal["story", "hashtag", "word", "lineage"]
LIMIT = 40
CELLS = 3_000_000
"""The most counts, of words × slots, that are held at once."""
LEAST_SLOTS = 3
ONE_VOICE = 0.5
"""A burst is spam if one author wrote more than this share of the distinct texts at its peak."""
MANY_AUTHORS = 50
"""With fewer authors than this in a slot, as with news accounts, one may well lead a story."""
TEMPLATE_WORDS = 5
TEMPLATE_SHARE = 0.8
"""A burst is also spam if each of TEMPLATE_WORDS other words is in this share of those texts."""
COMPANY = 3
LEADING_WORDS = 4
WORDS_PER_LINEAGE = 4

COLUMNS = pl.Schema(
    {
        "subject": pl.String(),
        "kind": pl.String(),
        "label": pl.String(),
        "start": TIME,
        "peak": TIME,
        "end": TIME,
        "tweets": pl.Int64(),
        "ratio": pl.Float64(),
        "score": pl.Float64(),
    }
)


@consistent
def trending(
    workspace: Stores,
    *,
    kind: BurstKind | None = None,
    since: str | datetime | None = None,
    until: str | datetime | None = None,
    run: str | None = None,
    limit: int | None = None,
) -> pl.DataFrame:
    """Return bursts, the strongest first: `limit` of hashtags and words, then some of stories and lineages.

    `start`, `peak` and `end` are slots. `since` and `until` choose by the peak; what is usual is always
    judged from the whole workspace.

    >>> bursts = workspace.trending(kind="word", limit=5)
    """
    if kind is not None:
        check_choice("kind", kind, BurstKind)
    calendar, limit = workspace.calendar, limit or LIMIT
    slots = workspace.store.read(SLOT, columns=["slot", "texts", "tokens", "authors"]).filter(
        pl.col("tokens") > 0, pl.col("slot").is_in(list(workspace.usual_sizes()))
    )
    if slots.height < LEAST_SLOTS:
        raise TopictideError(
            f"A burst needs {LEAST_SLOTS} slots to stand out, and this workspace has {slots.height}.\n"
            "Make them narrower with `topictide rebuild --slot WIDTH`."
        )
    wanted = pl.lit(True)
    if since:
        wanted &= pl.col("peak") >= calendar.slot(calendar.time(since))
    if until:
        wanted &= pl.col("peak") < calendar.time(until)
    if kind == "story":
        return _story_bursts(workspace, run_name(workspace, run), slots).filter(wanted).head(limit)
    author_counts = slots.select(peak="slot", many_authors=pl.col("authors") >= MANY_AUTHORS)
    candidates = (
        _word_bursts(workspace, slots).filter(wanted).join(author_counts, on="peak", maintain_order="left")
    )
    if kind == "lineage":
        words = _vetted(workspace, candidates, None, WORDS_PER_LINEAGE * limit)
        return _lineage_bursts(workspace, run_name(workspace, run), slots, words).filter(wanted).head(limit)
    words = _vetted(workspace, candidates, kind, limit)
    if kind or not (run or workspace.catalog.rows(RUNS)):
        return words
    run = run_name(workspace, run)
    found = _story_bursts(workspace, run, slots), _lineage_bursts(workspace, run, slots, words)
    return pl.concat(
        [words, *(own.filter(wanted).head(math.ceil(limit / WORDS_PER_LINEAGE)) for own in found)]
    )


def _story_bursts(workspace: Stores, run: str, slots: pl.DataFrame) -> pl.DataFrame:
    """Return the bursts of events and themes. A story's tweets are scaled to its number of distinct texts."""
    main = story_rows(workspace, run).filter(~pl.col("hidden"), pl.col("kind").is_in(MAIN_KINDS))
    main = main.select("label", subject="story", distinct=pl.col("texts") / pl.col("tweets"))
    sizes = story_volumes(workspace, run).rename({"story": "subject"})
    rows = sizes.join(main, on="subject").with_columns(texts=(pl.col("tweets") * pl.col("distinct")).round())
    slots = slots.join(sizes, on="slot", how="semi", maintain_order="left")
    bursts = _bursts(workspace, slots, main["subject"].sort(), lambda: [rows])
    named = bursts.join(main, on="subject", maintain_order="left")
    return named.with_columns(kind=pl.lit("story")).select(COLUMNS.names())


def _word_bursts(workspace: Stores, slots: pl.DataFrame) -> pl.DataFrame:
    def occurrences() -> Iterator[pl.DataFrame]:
        # A word is one row of a slot however many tweets hold it, so these bundles can be larger than most.
        for bundle in bundles({slot: size // 8 for slot, size in workspace.usual_sizes().items()}):
            rows = workspace.store.read(
                OCCURS, slots=bundle, columns=["slot", "word", "texts", "tweets", "count"]
            )
            # A slot of n-grams has counts and no texts.
            texts = pl.when(pl.col("texts") > 0).then("texts").otherwise("count")
            yield rows.select("slot", "tweets", subject="word", texts=texts)

    words, total = pl.Series("subject", [], pl.String), 0
    held: list[pl.DataFrame] = []
    for rows in occurrences():
        words = pl.concat([words, rows.filter(pl.col("texts") >= LEAST_COUNT)["subject"]]).unique()
        total += rows.height
        held = [*held, rows] if total <= CELLS else []
    return _bursts(workspace, slots, words.sort(), lambda: held or occurrences())


def _lineage_bursts(workspace: Stores, run: str, slots: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Return the bursts of lineages that share one with a leading word, and score no more than it does.

    A lineage's own counts are not enough: everyday talk also jumps from zero wherever a chain of topics breaks.
    """
    leading = (
        lineage_rows(workspace, run)
        .filter(~pl.col("hidden"))
        .select("label", subject="lineage", word=pl.col("words").list.head(LEADING_WORDS))
        .explode("word")
        .join(words.select(word="subject", first="start", last="end", word_score="score"), on="word")
    )
    topics = topic_rows(workspace, run)
    rows = topics.group_by("slot", subject="lineage").agg(pl.sum("texts", "tweets"))
    # A run that covers part of the workspace says nothing of the other slots.
    slots = slots.join(topics, on="slot", how="semi", maintain_order="left")
    return (
        _bursts(workspace, slots, leading["subject"].unique().sort(), lambda: [rows])
        .join(leading, on="subject")
        .filter(pl.col("peak").is_between("first", "last"))
        .with_columns(kind=pl.lit("lineage"), score=pl.min_horizontal("score", "word_score"))
        .sort("score", "tweets", "subject", "peak", descending=[True, True, False, False])
        .unique(["subject", "peak"], keep="first", maintain_order=True)
        .select(COLUMNS.names())
    )


def _bursts(
    workspace: Stores, slots: pl.DataFrame, subjects: pl.Series, read: Callable[[], Iterable[pl.DataFrame]]
) -> pl.DataFrame:
    """Scan subjects a block at a time. `read` gives `texts` and `tweets` by `subject` and `slot`, in pieces."""
    found = [pl.DataFrame(schema=COLUMNS).drop("kind", "label")]
    if slots.height < LEAST_SLOTS:
        return found[0]
    totals = slots.select(pl.when(pl.col("texts") > 0).then("texts").otherwise("tokens")).to_series()
    phases, size = _phases(slots["slot"], workspace.calendar.tz), max(CELLS // slots.height, 1)
    places = slots.select("slot").with_row_index("place")
    for first in range(0, len(subjects), size):
        block = subjects.slice(first, size)
        texts, tweets = np.zeros((2, len(block), slots.height))
        for rows in read():
            cells = rows.join(block.to_frame().with_row_index("row"), on="subject").join(places, on="slot")
            at = cells["row"].to_numpy(), cells["place"].to_numpy()
            texts[at], tweets[at] = cells["texts"].to_numpy(), cells["tweets"].to_numpy()
        bursts = scan(texts, totals.to_numpy().astype(float), phases, len(subjects))
        spans = list(zip(bursts.row, bursts.start, bursts.end + 1, strict=True))
        posted, distinct = (
            np.array([counts[row, start:stop].sum() for row, start, stop in spans])
            for counts in (tweets, texts)
        )
        columns = {
            "subject": block.gather(bursts.row),
            **{name: slots["slot"].gather(getattr(bursts, name)) for name in ("start", "peak", "end")},
            "tweets": posted.astype(np.int64),
            "ratio": bursts.ratio,
            # A campaign has a few wordings, each posted many times.
            "score": (bursts.score * np.sqrt(distinct / np.maximum(posted, distinct))).round(3),
        }
        found.append(pl.DataFrame(columns))
    return pl.concat(found).sort("score", "subject", "peak", descending=[True, False, False])


def _phases(slots: pl.Series, tz: str) -> list[NDArray[np.int64]]:
    """Give each slot its place in the day and in the week, where the slots are many enough to show those."""
    clock = slots.dt.convert_time_zone(tz)
    span, width = slots[-1] - slots[0], slots.diff().drop_nulls().sort()[0]
    hour = clock.dt.hour().cast(pl.Int64) * 60 + clock.dt.minute()
    rhythms = {timedelta(days=1): hour, timedelta(weeks=1): hour * 7 + clock.dt.weekday()}
    return [place.to_numpy() for period, place in rhythms.items() if 2 * width <= period < span]


def _vetted(workspace: Stores, bursts: pl.DataFrame, kind: str | None, limit: int) -> pl.DataFrame:
    """Go down the bursts of words, reading the tweets at their peaks, until there are `limit` real ones."""
    kept: list[dict] = []
    first = 0
    while first < bursts.height and len(kept) < limit:
        # Most bursts pass, unless only one kind is wanted.
        size = max(first, limit) if kind else limit - len(kept) + limit // 4
        batch = bursts.slice(first, size).with_row_index("order")
        passed = [row for (peak,), own in batch.group_by("peak") for row in _vet(workspace, peak, own)]
        kept += sorted((row for row in passed if kind in (None, row["kind"])), key=lambda row: row["order"])
        first += size
    return pl.DataFrame(kept[:limit], COLUMNS)


def _vet(workspace: Stores, slot: datetime, bursts: pl.DataFrame) -> Iterator[dict]:
    """Yield the bursts that peak in a slot and are not spam, with their kind and the words beside them."""
    where = {"words": bursts["subject"].to_list()}
    tweets = workspace.store.read(TWEET, slots=[slot], columns=["author", "words", "hashtags"], where=where)
    for burst in bursts.iter_rows(named=True):
        word = burst["subject"]
        holding = tweets.filter(pl.col("words").list.contains(word)).rows()
        texts = {tuple(words): (author, word in (hashtags or ())) for author, words, hashtags in holding}
        company = Counter(other for words in texts for other in sorted(set(words) - {word}))
        voices = Counter(author for author, _ in texts.values() if author)
        if sum(count >= TEMPLATE_SHARE * len(texts) for count in company.values()) >= TEMPLATE_WORDS:
            continue
        if burst["many_authors"] and max(voices.values(), default=0) > ONE_VOICE * len(texts):
            continue
        tagged = 2 * sum(is_tag for _, is_tag in texts.values()) > len(texts)
        label = " ".join(other for other, _ in company.most_common(COMPANY))
        yield burst | {"kind": "hashtag" if tagged else "word", "label": label}
