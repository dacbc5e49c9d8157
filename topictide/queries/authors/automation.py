"""The `automated` score and its reasons."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from analytics.authors import timing
from analytics.authors.coposting import Integers
from analytics.authors.evidence import Floats, combined, lower_share, strength
from analytics.numbering import factorize
from topictide.queries.authors.groups import OCCASIONS, WINDOW, coposting_groups

WEAK = 0.4
"""The most that a sign gives at a level that people reach too. It takes two such signs to mark an account."""
STATED = 0.1
"""Weaker signs are left out of the reasons."""
HASTE = 10
"""Seconds."""
MARKS = ("times", "openings", "closings", "wordings", "links")
COLUMNS = ("author", "tweets", "retweet_times", *MARKS)
"""Of APPEARS."""


@dataclass(frozen=True)
class Sign:
    """One kind of evidence, for every account."""

    strength: Floats
    reason: pl.Series


def automation(appearances: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return `author`, `automated`, `reasons` and `group` for all who post enough to judge, and the groups.

    A group's `author` and `times` identify an example of its posts.
    """
    writer, first = factorize(appearances["author"].hash().to_numpy())
    tweets = np.bincount(writer, appearances["tweets"].to_numpy()).astype(np.int64)
    totals = pl.DataFrame({"author": appearances["author"].gather(first), "tweets": tweets}).with_row_index(
        "writer"
    )
    authors = totals.filter(pl.col("tweets") >= OCCASIONS).sort("author").with_row_index("account")
    accounts = pl.repeat(None, totals.height, dtype=pl.UInt32, eager=True).scatter(
        authors["writer"], authors["account"]
    )
    rows, authors = (
        appearances.with_columns(writer=writer, account=accounts.gather(writer)),
        authors.drop("writer"),
    )
    own = _own_posts(rows)
    retweets = _exploded(rows.select("account", times="retweet_times").drop_nulls())
    every = _in_order(pl.concat([own.select("account", "times"), retweets]))
    units = timing.resolution(*every, authors.height)
    members, groups = coposting_groups(
        own.filter(pl.Series(units <= WINDOW).gather(own["account"])), authors.height
    )
    counts = authors.join(_repeats(own), on="account", how="left", maintain_order="left").fill_null(0)
    counts = counts.join(members, on="account", how="left", maintain_order="left").with_columns(unit=units)
    signs = [
        _repetition(counts),
        _clockwork(timing.clockwork(*every, units)),
        _coposting(counts),
        _haste(counts),
        _sleepless(
            timing.nights(*every, authors.height), timing.nights(*_in_order(retweets), authors.height)
        ),
    ]
    reasons = [pl.when(pl.Series(sign.strength >= STATED)).then(sign.reason) for sign in signs]
    scores = counts.select(
        "author",
        automated=pl.Series(combined([sign.strength for sign in signs])).round(3),
        reasons=pl.concat_str(reasons, separator="; ", ignore_nulls=True).replace("", None),
        group="group",
    )
    return scores, groups.with_columns(authors["author"].gather(groups["account"])).drop("account")


def _exploded(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(pl.col("times").list.len() > 0).explode(pl.selectors.list())


def _in_order(posts: pl.DataFrame) -> tuple[Integers, Integers]:
    posts = posts.sort("account", "times").cast(pl.Int64)
    return posts["account"].to_numpy(), posts["times"].to_numpy()


def _own_posts(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the judged accounts' posts other than retweets, and whether each `copies` or `echoes` others."""
    own = _exploded(rows.select("account", "writer", *MARKS))
    own = own.with_columns(pl.col(MARKS[1:]).replace(0, None))
    judged = own.drop_nulls("account")
    for name, part in (("copies", "wordings"), ("echoes", "openings")):
        uses = own.drop_nulls(["wordings", part]).group_by(part, "writer").agg(since=pl.min("times"))
        # Whoever wrote it first did not copy it.
        later = uses.filter(pl.len().over(part) > 2, pl.col("since") > pl.min("since").over(part))
        judged = judged.join(
            later.select(part, "writer", pl.lit(True).alias(name)), on=[part, "writer"], how="left"
        )
    return judged.drop("writer").sort("account", *MARKS)


def _repeats(own: pl.DataFrame) -> pl.DataFrame:
    def habitual(*parts: str) -> pl.Expr:
        return pl.col("openings").is_not_null() & (pl.len().over("account", *parts) >= OCCASIONS)

    marked = own.select(
        "account",
        "copies",
        "echoes",
        templates=habitual("openings", "closings"),
        phrases=habitual("openings") | habitual("closings"),
        hasty=(pl.col("account").diff() == 0) & (pl.col("times").diff() <= HASTE),
    )
    return marked.group_by("account").agg(pl.all().sum(), posts=pl.len())


def _repetition(counts: pl.DataFrame) -> Sign:
    """The strongest of these measures counts, since people who paste by hand show several of them weakly."""

    def measure(column: str, wording: str, *, half: float, most: float = 1) -> Sign:
        reason = counts.select(pl.format(f"{{}} of its {{}} posts {wording}", column, "tweets")).to_series()
        return Sign(most * strength(lower_share(counts[column], counts["tweets"]), half), reason)

    phrased = "begin or end in words that it keeps repeating"
    signs = [
        measure("templates", "follow a template that it keeps repeating", half=0.7),
        measure("copies", "copy texts that several others post too", half=0.7),
        measure("phrases", phrased, half=0.85),
        measure("phrases", phrased, half=0.3, most=WEAK),
        measure("echoes", "begin like earlier posts of several others", half=0.2, most=WEAK),
    ]
    strengths = np.array([sign.strength for sign in signs])
    strongest = strengths.argmax(axis=0) * counts.height + np.arange(counts.height)
    return Sign(strengths.max(axis=0), pl.concat(sign.reason for sign in signs).gather(strongest))


def _haste(counts: pl.DataFrame) -> Sign:
    """Weak, since a thread is sent all at once."""
    share = lower_share(counts["hasty"], counts["posts"]) * (counts["unit"] <= timing.MINUTE).to_numpy()
    reason = pl.format("{} of its {} own posts follow another faster than anyone types", "hasty", "posts")
    return Sign(WEAK * strength(share, half=0.25), counts.select(reason).to_series())


def _coposting(counts: pl.DataFrame) -> Sign:
    share = lower_share(counts["together"].fill_null(0), counts["posts"])
    reason = pl.format(
        f"{{}} times it posted the same text or link as others of group {{}} within {WINDOW} seconds",
        "together",
        "group",
    )
    return Sign(strength(share, half=0.2), counts.select(reason).to_series())


def _clockwork(found: timing.Clockwork) -> Sign:
    # The best of several periods needs a wider margin.
    share = lower_share(found.regular, found.gaps, z=3)
    excess = (share - found.chance) / np.maximum(1 - found.chance, 1e-9)
    minutes = (pl.col("period") / timing.MINUTE).round(1).cast(pl.String).str.strip_suffix(".0")
    reason = pl.format(
        "{} of the {} gaps between its posts are multiples of {} min", "regular", "gaps", minutes
    )
    return Sign(strength(excess, half=0.3), pl.DataFrame(found._asdict()).select(reason).to_series())


def _sleepless(posts: timing.Nights, retweets: timing.Nights) -> Sign:
    """Posting evenly round the clock is weak evidence, since newsrooms do. Retweeting through most nights is strong."""
    evenness = lower_share(posts.awake, posts.hours) * 24 / timing.NIGHT
    sleepless = lower_share(retweets.awake, retweets.nightly, z=3)
    either = np.maximum(WEAK * strength(evenness, half=0.25), strength(sleepless, half=0.25))
    return Sign(either, pl.repeat("it posts round the clock", len(either), dtype=pl.String, eager=True))
