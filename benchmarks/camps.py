"""How well camps match known parties and fans, beside other ways to group authors."""

import random
import sys
from collections.abc import Callable

import igraph
import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from analytics.walk.em import Communities, run_em
from benchmarks.harness import data, publish, span, table
from benchmarks.held_out import SIDES, read_held_out
from benchmarks.labelled import read_posts, with_words
from benchmarks.workspaces import analysed
from topictide import Workspace
from topictide.queries.camps import author_camps

SETS = ("congress-2017", "trolls-police-2016")
SHUFFLES = 5
FEWEST_TEXTS = 3
MOST_CAMPS = 4
# Chants and first-person tags, which mostly a club's own fans use.
FANS = {
    "leiars": (r"coyg|#afc\b|gooner|come on arsenal", r"#lcfc|#fearless|#foxes|come on leicester"),
    "atletifcb": (
        r"for[cç]a ?bar[cç]a|visca|vamos bar[cç]a",
        r"a[uú]pa ?atleti|vamos ?atleti|forza ?atleti|#goatleti",
    ),
    "swabou": (r"#swans\b|jackarmy|#coys|#stid", r"#afcb\b|#utciad|#cherries"),
}


def balanced_accuracy(authors: pl.DataFrame) -> float:
    """Given each author's `label`, `texts` and `camp`. A camp stands for its commonest label."""
    largest = authors["camp"].drop_nulls().value_counts().sort("count", "camp").tail(MOST_CAMPS)["camp"]
    right = pl.col("label") == pl.col("label").mode().min().over("camp")
    judged = authors.filter(pl.col("texts") >= FEWEST_TEXTS).with_columns(
        right=pl.when(pl.col("camp").is_in(largest.implode())).then(right.cast(pl.Float64)).otherwise(0.5)
    )
    return float(judged.group_by("label").agg(pl.mean("right"))["right"].to_numpy().mean())


def camps_by_tweet(workspace: Workspace) -> pl.DataFrame:
    return workspace.table("tweets").join(author_camps(workspace), on="author", how="left")


def leiden(graph: igraph.Graph) -> NDArray:
    random.seed(0)
    return np.array(graph.community_leiden("modularity", n_iterations=-1).membership)


def peers(authors: pl.DataFrame) -> dict[str, Callable[[], NDArray]]:
    counts = CountVectorizer(analyzer=list, min_df=2).fit_transform(authors["words"].to_list())
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    near = kneighbors_graph(vectors, 10, metric="cosine")

    def em() -> NDArray:
        # Each author weighs the same. α is doubled as the fit goes on, which measures best for topics.
        graph, written = csr_array(normalize(counts, "l1")), counts.getnnz(axis=1) > 0
        state = Communities.at_random(graph, 2, np.random.default_rng(0))
        for alpha in 0.001 * 2.0 ** np.arange(7):
            state = run_em(graph, state, alpha, 100)
        return np.where(written, (state.authors * state.shares).argmax(axis=1), -1)

    def retweets() -> NDArray:
        edges = authors.select("author", "retweeted").explode("retweeted").drop_nulls()
        graph = igraph.Graph.TupleList(edges.rows())
        community = dict(zip(graph.vs["name"], leiden(graph), strict=True))
        return np.array([community.get(author, -1) for author in authors["author"]])

    model = LogisticRegression(C=10, class_weight="balanced")
    return {
        "tf-idf, SVD, two means": lambda: KMeans(2, n_init=10, random_state=0).fit_predict(
            normalize(TruncatedSVD(20, random_state=0).fit_transform(vectors))
        ),
        "Random-walk EM": em,
        "Spectral clustering": lambda: SpectralClustering(
            2, affinity="precomputed", random_state=0
        ).fit_predict((near + near.T).toarray()),
        "Leiden, ten neighbours": lambda: leiden(igraph.Graph(zip(*near.nonzero(), strict=True))),
        "Leiden, retweet graph": retweets,
        "Supervised, tenfold": lambda: cross_val_predict(
            model, vectors, authors["label"].rank("dense").to_numpy().astype(int), cv=10
        ),
    }


def parties(posts: pl.DataFrame, shuffles: int) -> dict[str, object]:
    with analysed(posts.drop("label")) as workspace:
        ours, count = camps_by_tweet(workspace).select("id", "camp"), workspace.camps().camps.height
    authors = (
        with_words(posts)
        .join(ours.unique("id"), on="id", how="left")
        .group_by(pl.col("author").str.to_lowercase())
        .agg(
            pl.first("label", "camp"),
            pl.col("words").explode().drop_nulls(),
            texts=pl.col("text").n_unique(),
            retweeted=pl.col("text").str.extract(r"^RT @(\w+)").str.to_lowercase().drop_nulls(),
        )
        .sort("author")
    )
    column: dict[str, object] = {"**topictide**": balanced_accuracy(authors)}
    for peer, group in peers(authors).items():
        column[peer] = balanced_accuracy(authors.with_columns(camp=pl.Series(group()).replace(-1, None)))
    none = 0
    for seed in range(shuffles):
        with analysed(posts.drop("label").with_columns(pl.col("author").shuffle(seed))) as workspace:
            none += author_camps(workspace).is_empty()
    return column | {
        "Camps found": count,
        "Shuffles with camps": f"{shuffles - none}/{shuffles}",
    }


def fans(match: str) -> float:
    with analysed(data(f"events/football-{match}.csv.gz")) as workspace:
        tweets = camps_by_tweet(workspace)
    one, other = (pl.col("text").str.contains(f"(?i){chants}").any() for chants in FANS[match])
    authors = tweets.group_by("author").agg(
        pl.first("camp"), label=one, other=other, texts=pl.col("text").n_unique()
    )
    return balanced_accuracy(authors.filter(pl.col("label") != pl.col("other")))


def main(shuffles: int = SHUFFLES) -> None:
    sets = {name: read_held_out(name) for name in SIDES} | {name: read_posts(name, "camps") for name in SETS}
    columns = {name: parties(posts, shuffles) for name, posts in sets.items()}
    publish(
        "camps",
        "Camps",
        f"Balanced accuracy against each author's party or side, with no options, for authors of {FEWEST_TEXTS} or "
        f"more texts. Each of the {MOST_CAMPS} largest camps stands for its commonest label, and any other author is "
        "half right, so no camps score 0.50. The first two sets are held out, though they share accounts with the "
        "last two, on which the constants were chosen.",
        table(
            [{"Method": row} | {name: own[row] for name, own in columns.items()} for row in columns[SETS[0]]]
        ),
        "The peers get topictide's words, and those that need a count are told two. The supervised row is logistic "
        "regression. A shuffle deals the tweets to random authors.",
        f"On the fans of {len(FANS)} football matches, known by model-labelled chants, accuracy is "
        f"{span(map(fans, FANS))}.",
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
