"""How well `challenged` ranks rumours and denied threads, and whether known corrections are found."""

import polars as pl
from sklearn.metrics import roc_auc_score

from benchmarks.harness import data, publish, table
from benchmarks.rivals_real import analysed

TOP = 10
FEWEST_DENIALS = 3
FEWEST_RELAYS = 30
KEYWORDS = {
    "en": r"(?i)\b(fake|false|hoax|untrue|not true|lies?|debunk\w*|rumou?rs?)\b",
    "zh": "谣|假|不实|骗",
}
RUMOURS = (
    ("Essien has Ebola", "labelled/pheme.csv.gz", "Essien has (?:contracted|been diagnosed)"),
    (
        "A shooting at the Rideau Centre",
        "labelled/pheme.csv.gz",
        "(?:3rd|third|3|Three)(?: separate)? shooting.*Rideau",
    ),
    ("Prince plays Toronto", "events/prince-toronto.json.gz", "(?i)(?:surprise|secret).*show"),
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
        "keyword_share": "The share of replies with a keyword",
        "keywords": "The number of tweets with a keyword",
        "length": "The number of tweets",
    }
    return [
        f"In weibo-quake-2013, {weibo.height} claims have {FEWEST_RELAYS} or more relays, and all but "
        f"{(~weibo['truth']).sum()} are labelled rumours. In rumour-stance, a thread is denied if the "
        "data's annotators "
        f"marked {FEWEST_DENIALS} or more of its replies as denials: {stance['truth'].sum()} of {stance.height} are. "
        "The weights in `challenged` were chosen with both sets in view, and neighbouring values give a precision from "
        "0.7 to 1.0 and an AUC from 0.89 to 0.93. The cues are model-labelled.",
        table(
            [
                {
                    "Ranked by": name,
                    "Weibo rumours, AUC": float(roc_auc_score(weibo["truth"], weibo[column])),
                    f"Denied threads, precision at {TOP}": precision(column),
                    "Denied threads, AUC": float(roc_auc_score(stance["truth"], stance[column])),
                }
                for column, name in names.items()
            ]
        ),
    ]


def correction(name: str, file: str, pattern: str) -> dict[str, object]:
    with analysed(data() / file) as workspace:
        claims = workspace.claims().filter(pl.col("text").str.contains(pattern), pl.col("challenges") > 0)
    first = claims["first_challenge"].dt.to_string("%H:%M").sort()
    return {
        "Rumour": name,
        "Challenged tweets that state it": claims.height,
        "Their earliest `first_challenge` (UTC)": first.first(),
        "The median": first[len(first) // 2],
    }


def main() -> None:
    publish(
        "claims",
        "Claims",
        "## Ranking",
        *rankings(),
        "## Known corrections",
        "These tweets have no replies in the data, so every challenge is a later tweet that repeats the claim. Milan's "
        "denial is first reported at 17:53, the Rideau Centre report is first corrected at 15:58, and "
        "the promoter denies the concert at 19:42.",
        table([correction(*rumour) for rumour in RUMOURS]),
    )


if __name__ == "__main__":
    main()
