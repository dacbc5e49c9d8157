"""The `automated` score and its reasons."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from analytics.authors import timing
from analytics.authors.coposting import Integers
from analytics.authors.evidence import Floats, combined, lower_share, strength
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
    totals = appearances.group_by("author").agg(pl.sum("tweets"))
    authors = totals.filter(pl.col("tweets") >= OCCASIONS).sort("author").with_row_index("account")
    rows = appearances.join(authors.select("author", "account"), on="author", how="left")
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
        _templates(counts),
        _clockwork(timing.clockwork(*every, units)),
        _coposting(counts),
        _copies(counts),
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
    """Return the judged accounts' posts other than retweets, and whether each is a `copy` of a common text."""
    own = _exploded(rows.select("account", *MARKS, writer=pl.col("author").hash()))
    own = own.with_columns(pl.col(MARKS[1:]).replace(0, None))
    texts = own.drop_nulls("wordings").group_by("wordings", "writer").agg(since=pl.min("times"))
    # Whoever wrote a text first did not copy it.
    copiers = texts.filter(pl.len().over("wordings") > 2, pl.col("since") > pl.min("since").over("wordings"))
    own = own.drop_nulls("account").join(copiers, on=["wordings", "writer"], how="left")
    return own.select("account", *MARKS, copy=pl.col("since").is_not_null()).sort("account", *MARKS)


def _repeats(own: pl.DataFrame) -> pl.DataFrame:
    templated = pl.any_horizontal(
        pl.col(part).is_not_null() & (pl.len().over("account", part) >= OCCASIONS)
        for part in ("openings", "closings")
    )
    hasty = (pl.col("account").diff() == 0) & (pl.col("times").diff() <= HASTE)
    marked = own.select("account", templates=templated, copies="copy", hasty=hasty)
    return marked.group_by("account").agg(pl.sum("templates", "copies", "hasty"), posts=pl.len())


def _templates(counts: pl.DataFrame) -> Sign:
    share = lower_share(counts["templates"], counts["posts"])
    reason = pl.format(
        "{} of its {} own posts begin or end in words that it keeps repeating", "templates", "posts"
    )
    return Sign(strength(share, half=0.65), counts.select(reason).to_series())


def _copies(counts: pl.DataFrame) -> Sign:
    share = lower_share(counts["copies"], counts["tweets"])
    reason = pl.format("{} of its {} posts copy texts that several others post too", "copies", "tweets")
    either = np.maximum(WEAK * strength(share, half=0.2), strength(share, half=0.7))
    return Sign(either, counts.select(reason).to_series())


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
