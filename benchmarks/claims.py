"""How well `challenged` ranks rumours and denied threads, and whether known corrections are found."""

from datetime import time

import polars as pl
from sklearn.metrics import roc_auc_score

from benchmarks.harness import data, publish, table
from benchmarks.workspaces import analysed

TOP = 10
FEWEST_DENIALS = 3
FEWEST_RELAYS = 30
KEYWORDS = {
    "en": r"(?i)\b(fake|false|hoax|untrue|not true|lies?|debunk\w*|rumou?rs?)\b",
    "zh": "谣|假|不实|骗",
}
# Each has its file, a pattern for the tweets that state it, and the time in UTC of its first correction.
RUMOURS = (
    ("labelled/pheme.csv.gz", "Essien has (?:contracted|been diagnosed)", time(17, 53)),
    ("labelled/pheme.csv.gz", "(?:3rd|third|3|Three)(?: separate)? shooting.*Rideau", time(15, 58)),
    ("events/prince-toronto.json.gz", "(?i)(?:surprise|secret).*show", time(19, 42)),
)


def threads(name: str, thread: str, truth: pl.Expr, lang: str) -> pl.DataFrame:
    path = data() / "labelled" / f"{name}.csv.gz"
    with analysed(path) as workspace:
        claims = workspace.table("claims")
    reply = pl.col("reply_to").is_not_null()
    return (
        pl.read_csv(path, infer_schema=False)
        .group_by(tweet=thread)
        .agg(
            truth=truth,
            keywords=pl.col("text").str.contains(KEYWORDS[lang]).sum(),
            keyword_share=pl.col("text").filter(reply).str.contains(KEYWORDS[lang]).mean(),
            length=pl.len(),
        )
        .join(claims, on="tweet", how="left")
        .fill_null(0)
    )


def rankings() -> list[str]:
    weibo = threads("weibo-quake-2013", "story", pl.first("label") == "rumour", "zh")
    weibo = weibo.filter(pl.col("relays") >= FEWEST_RELAYS)
    stance = threads("rumour-stance", "thread", (pl.col("stance") == "deny").sum() >= FEWEST_DENIALS, "en")

    def precision(column: str) -> float:
        """Threads that tie count by their mean, as if drawn at random."""
        tied = stance.select(column, pl.col("truth").mean().over(column))
        return float(tied.top_k(TOP, by=column)["truth"].sum()) / TOP

    names = {
        "challenged": "`challenged`",
        "keyword_share": "Share of replies with a keyword",
        "keywords": "Tweets with a keyword",
        "length": "Tweets",
    }
    return [
        f"Of {weibo.height} claims in weibo-quake-2013 with {FEWEST_RELAYS} or more relays, {weibo['truth'].sum()} are "
        f"labelled rumours. Of {stance.height} threads in rumour-stance, {stance['truth'].sum()} have {FEWEST_DENIALS} "
        "or more replies labelled as denials. The weights were chosen on both sets, and the cues are model-labelled.",
        table(
            [
                {
                    "Ranked by": name,
                    "Rumours, AUC": float(roc_auc_score(weibo["truth"], weibo[column])),
                    f"Denied, P@{TOP}": precision(column),
                    "Denied, AUC": float(roc_auc_score(stance["truth"], stance[column])),
                }
                for column, name in names.items()
            ]
        ),
    ]


def dates_the_correction(file: str, pattern: str, corrected: time) -> bool:
    with analysed(data(file)) as workspace:
        claims = workspace.claims().filter(pl.col("text").str.contains(pattern), pl.col("challenges") > 0)
    return claims["first_challenge"].sort().dt.truncate("1m").dt.time().first() == corrected


def main() -> None:
    dated = sum(dates_the_correction(*rumour) for rumour in RUMOURS)
    publish(
        "claims",
        "Claims",
        *rankings(),
        f"For {dated} of {len(RUMOURS)} PHEME rumours without replies, which were also in view, the earliest "
        "`first_challenge` is the minute of the known correction.",
    )


if __name__ == "__main__":
    main()
