"""Finding the corpus's claims and their challenges. They are stored, until the tweets or the cues change."""

import threading
from contextlib import suppress
from datetime import datetime

import polars as pl

from graphstore.catalog.tables import SLOTS
from graphstore.errors import BusyError
from graphstore.schema.camps import CHALLENGES, CLAIM, STATES
from graphstore.schema.corpus import TWEET
from graphstore.schema.tables import Table
from graphstore.store import Part
from topictide.core.digests import digest
from topictide.core.progress import progress
from topictide.core.stores import Stores
from topictide.queries.authors.references import IS_RETWEET, RETWEET_COLUMNS
from topictide.queries.bundled import each_bundle
from topictide.queries.relays import IDS, REFERENCES, fingerprints, trace
from topictide.queries.tweets import OWN_ID
from topictide.topics.rivals.cues import DENIAL, Cues

MOST_CLAIMS = 5_000
"""The most relayed tweets of a corpus are examined, up to this many."""
QUESTION_WEIGHT = 0.5
"""Beside an outright denial. A bare negation weighs the same."""
REPEAT_WEIGHT = 0.25
"""Beside a denial in a reply. A tweet that only resembles a claim may be about another."""
PRIOR_ANSWERS = 25
"""`challenged` adds this many answers that challenge nothing, so that a few replies cannot make a high score."""
KEPT = (*IDS, *REFERENCES.values(), "time", "author", "retweet_count")
TABLES: tuple[Table, ...] = (CLAIM, STATES, CHALLENGES)
_ONE_AT_A_TIME = threading.Lock()
"""A second page of the explorer waits for the claims that the first is finding."""


def claim_tables(workspace: Stores) -> dict[Table, pl.DataFrame]:
    """Return the rows of CLAIM, STATES and CHALLENGES, finding and storing them if they are out of date."""
    with _ONE_AT_A_TIME:
        return _up_to_date(workspace)


def _up_to_date(workspace: Stores) -> dict[Table, pl.DataFrame]:
    cues, store = Cues.load(workspace.folder), workspace.store
    wanted = _digest(workspace, cues)
    stored = {table: store.read(table) for table in TABLES}
    if stored[CLAIM]["digest"].first() == wanted:
        return stored
    found = _find(workspace, cues)
    found[CLAIM] = found[CLAIM].with_columns(digest=pl.lit(wanted))
    found = {table: table.conform(rows) for table, rows in found.items()}
    if not workspace.read_only:
        with suppress(BusyError), workspace.writing():
            # Tweets may have been erased meanwhile, and must not be written back.
            if _digest(workspace, cues) == wanted:
                store.write([Part(found)])
    return found


def _digest(workspace: Stores, cues: Cues) -> str:
    return digest(
        [
            [row["digest"] for row in workspace.catalog.rows(SLOTS)],
            workspace.catalog.fact("lexicon"),
            cues.entries,
        ]
    )


def _find(workspace: Stores, cues: Cues) -> dict[Table, pl.DataFrame]:
    from topictide.studies.claims.challenges import find_challenges

    tweets, texts, total = _read(workspace, cues)
    is_source = pl.col("row") == pl.col("source")
    stored = pl.col("via") != "retweet"
    sources = (
        tweets.with_columns(relays=pl.len().over("source"))
        .with_columns(pl.col("retweet_count").max().over("origin"))
        .filter(is_source)
        .with_columns(relays=pl.col("relays") - stored.cast(pl.UInt32), stored=stored)
        .sort(pl.max_horizontal("relays", "retweet_count"), descending=True, maintain_order=True)
        .head(MOST_CLAIMS)
        .sort("row")
    )
    words = workspace.store.read(TWEET, columns=["id", "words"], where={"id": sources["id"].to_list()})
    sources = sources.drop("words").join(words, on="id", maintain_order="left")
    marked = tweets.filter(pl.col("words").is_not_null(), pl.col("row") == pl.col("origin"))
    challenges = find_challenges(sources, marked, texts, total, cues)
    relays = tweets.join(sources.select(source="row"), on="source", how="semi", maintain_order="left")
    return _rows(sources, relays, challenges, tweets)


def _read(workspace: Stores, cues: Cues) -> tuple[pl.DataFrame, pl.DataFrame, int]:
    """Return the traced tweets, how many texts hold each word, and how many texts there are.

    Only tweets with a cue or a negation keep their words.
    """
    from topictide.studies.claims.challenges import with_cues

    marked = pl.col("cues").list.len() + pl.col("negated").list.len() > 0

    def read(slots: list[datetime]) -> tuple[pl.DataFrame, pl.DataFrame, int]:
        tweets = workspace.store.read(TWEET, slots=slots, columns=sorted({*KEPT, *RETWEET_COLUMNS, "words"}))
        tweets = with_cues(tweets, cues).with_columns(*fingerprints(), is_retweet=IS_RETWEET)
        distinct = (
            tweets.select("wording", "words").unique("wording").select(word=pl.col("words").list.unique())
        )
        return (
            tweets.select(
                *KEPT, "wording", "opening", "is_retweet", "cues", "negated", pl.when(marked).then("words")
            ),
            distinct.explode("word").drop_nulls().group_by("word").agg(texts=pl.len()),
            distinct.height,
        )

    groups, parts, counts, total = workspace.bundles(), [], [], 0
    with progress("Tracing claims", "slots", sum(map(len, groups))) as advance:
        for slots, (tweets, words, texts) in zip(groups, each_bundle(read, groups), strict=True):
            parts.append(tweets)
            counts.append(words)
            total += texts
            advance(len(slots))
    return (
        trace(pl.concat(parts)),
        pl.concat(counts).group_by("word").agg(pl.sum("texts")).sort("word"),
        total,
    )


def _rows(
    sources: pl.DataFrame, relays: pl.DataFrame, challenges: pl.DataFrame, tweets: pl.DataFrame
) -> dict[Table, pl.DataFrame]:
    """Sum up each source, given the tweets of its tree and the texts that challenge it."""
    time, denial, own = pl.col("time"), pl.col("kind") == DENIAL, pl.col("row") == pl.col("origin")
    # Whoever copies or retweets a challenge makes it too.
    against = challenges.rename({"row": "origin"}).join(
        tweets.select("row", "origin", "id", "time", "author", "retweet_count"), on="origin"
    )
    relays = relays.rename({"source": "claim"})
    replied = tweets["via"].gather(relays["origin"]) == "reply"
    spreaders = (
        relays.filter(~replied)
        .join(against, on=["claim", "row"], how="anti")
        .drop_nulls("author")
        .group_by("claim", "author")
        .agg(spread=time.min())
    )
    against = against.join(spreaders, on=["claim", "author"], how="left").with_columns(
        switched=(pl.col("spread") < time).fill_null(False)
    )
    # An author counts once, however often they answer.
    directness = pl.when(pl.col("via") == "repeat").then(REPEAT_WEIGHT).otherwise(1.0)
    voices = (
        against.filter(own)
        .group_by("claim", pl.coalesce("author", "id"))
        .agg(
            weight=(directness * pl.when("outright").then(1.0).otherwise(QUESTION_WEIGHT)).max(),
            repeats=REPEAT_WEIGHT * (pl.col("via") == "repeat").all(),
        )
    )
    answers = relays.filter(pl.col("via").is_in(["reply", "quote"]), pl.col("row") != pl.col("claim"))
    totals = [
        voices.group_by("claim").agg(pl.sum("weight", "repeats")),
        answers.group_by("claim").agg(answers=pl.coalesce("author", "id").n_unique()),
        spreaders.group_by("claim").agg(spreaders=pl.len()),
        against.group_by("claim").agg(
            challenges=own.sum(),
            first_challenge=pl.coalesce(time.filter(denial).min(), time.min()),
            switched=pl.col("author").filter("switched").n_unique(),
        ),
        relays.filter((pl.col("row") != pl.col("claim")) | (pl.col("via") == "retweet"))
        .group_by("claim")
        .agg(times="time"),
    ]
    claims = sources.with_columns(claim="row")
    for total in totals:
        claims = claims.join(total, on="claim", how="left")
    counts = ("weight", "repeats", "answers", "spreaders", "challenges", "switched")
    times = pl.col("times").fill_null([]).list.eval(pl.element().dt.epoch("s"))
    before = (times - pl.col("first_challenge").dt.epoch("s")).list.eval(pl.element() < 0).list.sum()
    before = pl.when(pl.col("first_challenge").is_null()).then("relays").otherwise(before)
    claims = (
        claims.with_columns(pl.col(counts).fill_null(0))
        .filter(pl.max_horizontal("relays", "retweet_count", "challenges") > 0)
        .with_columns(
            tweet=pl.coalesce("missing", OWN_ID),
            challenged=(pl.col("weight") / (pl.col("answers") + pl.col("repeats") + PRIOR_ANSWERS)).round(6),
            relays_before=before,
            relays_after=pl.col("relays") - before,
            relay_seconds=times - time.dt.epoch("s"),
        )
    )
    ids = tweets["id"]
    return {
        CLAIM: claims,
        STATES: claims.select(tweet="id", claim="id"),
        CHALLENGES: against.with_columns(
            tweet="id", claim=ids.gather(against["claim"]), origin=ids.gather(against["origin"])
        ),
    }
