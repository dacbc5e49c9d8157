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
from benchmarks.harness import data, publish, table
from benchmarks.labelled import with_words
from benchmarks.rivals_real import analysed
from topictide import Workspace
from topictide.queries.camps import author_camps

SETS = ("congress-2017", "trolls-police-2016")
SHUFFLES = 20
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
OTHERS = (
    "labelled/gop-debate.csv.gz",
    "labelled/rumour-stance.csv.gz",
    "camps/trolls-hoax-2015.csv.gz",
    "events/boxing-2017.csv.gz",
    "events/stream-2013-00.json.bz2",
)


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
        "tf-idf, SVD and two means": lambda: KMeans(2, n_init=10, random_state=0).fit_predict(
            normalize(TruncatedSVD(20, random_state=0).fit_transform(vectors))
        ),
        "The random-walk EM, two communities": em,
        "Spectral clustering, two clusters": lambda: SpectralClustering(
            2, affinity="precomputed", random_state=0
        ).fit_predict((near + near.T).toarray()),
        "Leiden on ten nearest neighbours": lambda: leiden(igraph.Graph(zip(*near.nonzero(), strict=True))),
        "Modularity on the retweet graph": retweets,
        "Logistic regression told the labels, tenfold": lambda: cross_val_predict(
            model, vectors, authors["label"].rank("dense").to_numpy().astype(int), cv=10
        ),
    }


def parties(name: str, shuffles: int) -> dict[str, object]:
    posts = pl.read_csv(data() / "camps" / f"{name}.csv.gz", infer_schema=False)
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
    column: dict[str, object] = {"topictide": balanced_accuracy(authors)}
    for peer, group in peers(authors).items():
        column[peer] = balanced_accuracy(authors.with_columns(camp=pl.Series(group()).replace(-1, None)))
    none = 0
    for seed in range(shuffles):
        with analysed(posts.drop("label").with_columns(pl.col("author").shuffle(seed))) as workspace:
            none += author_camps(workspace).is_empty()
    return column | {
        "Camps that topictide finds": count,
        "Shuffles of the authors with no camps": f"{none} of {shuffles}",
    }


def fans(match: str) -> dict[str, object]:
    with analysed(data() / "events" / f"football-{match}.csv.gz") as workspace:
        tweets, count = camps_by_tweet(workspace), workspace.camps().camps.height
    one, other = (pl.col("text").str.contains(f"(?i){chants}").any() for chants in FANS[match])
    authors = tweets.group_by("author").agg(
        pl.first("camp"), label=one, other=other, texts=pl.col("text").n_unique()
    )
    known = authors.filter(pl.col("label") != pl.col("other"))
    return {
        "Match": match,
        "Known fans": f"{known['label'].sum()} and {known['other'].sum()}",
        "With three texts": known.filter(pl.col("texts") >= FEWEST_TEXTS).height,
        "Camps": count,
        "Fans in a camp": known["camp"].count(),
        "Balanced accuracy": balanced_accuracy(known),
    }


def unlabelled(file: str) -> dict[str, object]:
    with analysed(data() / file) as workspace:
        camps = workspace.camps().camps
    return {
        "Set": file.split("/")[1].split(".")[0],
        "Authors in each camp": ", ".join(map(str, camps["authors"])) or "no camps",
        "Separation": camps["separation"].max(),
    }


def main(shuffles: int = SHUFFLES) -> None:
    columns = {name: parties(name, shuffles) for name in SETS}
    publish(
        "camps",
        "Camps",
        "## Known parties",
        "Each set is ingested and analysed with no options. The figure is balanced accuracy over authors of "
        f"{FEWEST_TEXTS} or more texts. Each of the {MOST_CAMPS} largest camps stands for its commonest label, and an "
        "author in none of them is half right. The peers get topictide's words. The method's constants were chosen "
        "with every set on this page in view, so expect less on yours.",
        table([{"": row} | {name: own[row] for name, own in columns.items()} for row in columns[SETS[0]]]),
        "## Football fans",
        "A known fan used only one club's chants or tags; the lists are model-labelled. "
        "With no camps the accuracy is 0.5.",
        table([fans(match) for match in FANS]),
        "## Sets with no known camps",
        table([unlabelled(file) for file in OTHERS]),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
