"""From tweets to the evidence on each author: words, hashtags, links, and whom they retweet."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array

from analytics.camps.find import Evidence, Rows
from analytics.camps.sides import AuthoredTexts
from analytics.numbering import factorize
from graphstore.frames import flattened, numbered
from graphstore.schema.authors import REFERS_TO, SHARES
from graphstore.schema.corpus import TWEET
from graphstore.store import GraphStore
from topictide.core.bundles import WHOLE_TWEETS
from topictide.core.stores import Stores
from topictide.queries.authors.profiles import marked_authors
from topictide.queries.authors.references import IS_RETWEET, RETWEET_COLUMNS
from topictide.topics.wordings import KINDS, MENTION, WORD, Wordings, feature, wordings

COLUMNS = ("slot", "id", "author", "author_name", "lang", "words", "hashtags", *RETWEET_COLUMNS)
MOST_TEXTS = 25
"""Of one author, drawn at random. The busiest authors would otherwise decide the camps."""
SAMPLE_TWEETS = 300_000
"""A large run is first searched among the authors of about this many tweets."""
HASHTAG, ACCOUNT, LINK = 1, 3, 4
WEIGHTS = np.array([1.0, 1.0, 2.0, 3.0, 1.0])
"""How many words a feature of each kind counts for. A hashtag counts as a word too."""


@dataclass(frozen=True)
class AuthorEvidence:
    evidence: Evidence
    authors: pl.Series
    features: NDArray[np.uint64]
    languages: pl.Series
    """What the numbers of authors, features and languages stand for."""
    texts: pl.DataFrame
    """Each text's tweet `id`, `author` and `topic`, and its `story` if it came with one."""


def read_texts(workspace: Stores, bundles: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Read the `authors_texts` of some ABOUT rows, a bundle at a time. Automated accounts are left out."""
    texts = []
    for about in bundles:
        slots = about["slot"].unique().to_list()
        tweets = workspace.store.read(TWEET, slots=slots, columns=COLUMNS)
        tweets = tweets.join(about.select("topic", id="tweet"), on="id", maintain_order="left")
        texts.append(authors_texts(workspace.store, slots, wordings(tweets)))
    return without_authors(pl.concat(texts), marked_authors(workspace))


def without_authors(texts: pl.DataFrame, authors: pl.Series) -> pl.DataFrame:
    return texts.with_columns(pl.col("usable") & ~pl.col("writer").is_in(authors.hash().implode()))


def sampled(tweets: int) -> pl.Expr:
    """Keep the texts of a sample of the authors of so many tweets. The sample for more tweets is a part of it."""
    return pl.col("writer") < pl.lit(
        (2**64 - 1) * SAMPLE_TWEETS // max(tweets, WHOLE_TWEETS, SAMPLE_TWEETS), pl.UInt64
    )


def authors_texts(store: GraphStore, slots: Collection[datetime], read: Wordings) -> pl.DataFrame:
    """Return what the tweets say of their authors. Only those with an author, a `topic` and words are `usable`."""
    relayed = store.read(REFERS_TO, slots=slots, columns=["tweet", "target", "kind"])
    links = store.read(SHARES, slots=slots, columns=["tweet", "url", "domain"])
    others = pl.concat(
        [
            relayed.filter(pl.col("kind").is_in(["retweet", "quote"])).select(
                id="tweet", others=feature(pl.col("target"), ACCOUNT), linked=False
            ),
            *(
                links.select(id="tweet", others=feature(pl.col(part), LINK), linked=True)
                for part in ("url", "domain")
            ),
        ]
    )
    others = others.group_by("id").agg("others", pl.any("linked"))
    length = pl.col("words").list.len()
    texts = read.tweets.with_columns(text="written").select(
        "id",
        "author",
        "writer",
        "lang",
        "topic",
        "wording",
        "written",
        "hashtags",
        name=pl.coalesce("author_name", "author"),
        usable=pl.col("author").is_not_null() & pl.col("topic").is_not_null() & (length > 0),
        retweet=IS_RETWEET,
        length=length,
        words=read.texts["words"].gather(read.tweets["text"]),
    )
    return texts.join(others, on="id", how="left", maintain_order="left")


@dataclass(frozen=True)
class _Forms:
    """The `Forms` of some texts, measured when asked for, since few are."""

    texts: pl.DataFrame

    def __getitem__(self, rows: Rows) -> NDArray[np.float32]:
        text = pl.col("written")
        measures = self.texts.select("linked", "retweet", "hashtags", "written", "length")[rows].select(
            link=pl.col("linked").fill_null(False),
            retweet="retweet",
            hashtag=pl.col("hashtags").list.len() > 0,
            number=text.str.contains(r"(?:^|[ (\[$])[0-9]"),
            function_words=(1 - pl.col("length") / (text.str.count_matches(" ", literal=True) + 1)).clip(
                0, 1
            ),
        )
        return measures.cast(pl.Float32).to_numpy(order="c")


def gather_evidence(texts: pl.DataFrame, alike: pl.DataFrame) -> AuthorEvidence | None:
    """Number the `texts` of the authors who have two or more. `alike` pairs each `topic` with an `other`."""
    texts, number = drawn(texts, fewest=2)
    if texts.is_empty():
        return None
    holds, features = feature_matrix(texts, number)
    kinds = (features % KINDS).astype(np.intp)
    topics, (language, languages) = (
        texts["topic"].unique().sort(),
        numbered(main_languages(texts["lang"], number)),
    )
    evidence = Evidence(
        AuthoredTexts(holds, number, WEIGHTS[kinds]),
        kinds == WORD,
        language[number].astype(np.int64),
        texts["wording"].reinterpret(signed=True).to_numpy(),
        _Forms(texts),
        texts["topic"].replace_strict(topics, np.arange(len(topics))).to_numpy(),
        _adjacency(topics, alike),
    )
    authors = texts["author"].filter(np.diff(number, prepend=-1) > 0)
    return AuthorEvidence(
        evidence, authors, features, languages, texts.select("id", "author", "topic", "^story$")
    )


def drawn(texts: pl.DataFrame, fewest: int) -> tuple[pl.DataFrame, NDArray[np.int64]]:
    """Draw the texts of the authors who have the `fewest`, in random order, with their author numbers."""
    texts = texts.rechunk()
    writer, rows = texts["writer"].to_numpy(), np.flatnonzero(texts["usable"])
    rows = rows[factorize(writer[rows], texts["wording"].to_numpy()[rows]).first]
    author = factorize(writer[rows]).number
    rows = rows[np.bincount(author)[author] >= fewest]
    keys = texts.select("author", "writer", "wording")[rows]
    rows = rows[
        keys.select(pl.arg_sort_by("writer", pl.struct("author", "wording").hash())).to_series().to_numpy()
    ]
    number, first = factorize(writer[rows])
    kept = np.arange(len(rows)) - first[number] < MOST_TEXTS
    return texts[rows[kept]], number[kept].astype(np.int64)


def feature_matrix(texts: pl.DataFrame, author: NDArray[np.int64]) -> tuple[csr_array, NDArray[np.uint64]]:
    """Return some `drawn` texts × features, and each feature's hash."""
    starts = np.flatnonzero(np.diff(author, prepend=-1))
    # An author stands with those who mention or retweet them.
    own = texts.select("author", "name")[starts].select(
        feature("@" + pl.col("name").str.to_lowercase(), MENTION), feature(pl.col("author"), ACCOUNT)
    )
    lists = texts.select("words", pl.col("hashtags").list.eval(feature(pl.element(), HASHTAG)), "others")
    rows, hashes = zip(*map(flattened, lists), strict=True)
    row, features = np.concatenate([*rows, starts, starts], dtype=np.int32), np.concatenate([*hashes, *own])
    column, first = factorize(features)
    holds = csr_array((np.ones(len(row), np.float32), (row, column)), (texts.height, len(first)))
    holds.data[:] = 1
    return holds, features[first]


def main_languages(lang: pl.Series, author: NDArray[np.int64]) -> pl.Series:
    """Return each author's main language, given their texts'. An author of no known language has the corpus's."""
    counts, authors = (
        lang.filter(lang != "und").value_counts().sort("count", "lang"),
        int(author.max(initial=-1)) + 1,
    )
    if counts.is_empty():
        return pl.repeat("und", authors, dtype=pl.String, eager=True)
    # Between an author's languages, the commoner in the corpus wins a tie.
    code = (
        lang.cast(pl.Enum(counts["lang"]), strict=False).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
    )
    pair, best = factorize(author, code).number, np.full(authors, -1)
    np.maximum.at(best, author, np.where(code < 0, -1, np.bincount(pair)[pair] * counts.height + code))
    main = best % counts.height
    main[best < 0] = np.bincount(main[best >= 0]).argmax()
    return counts["lang"].gather(main)


def _adjacency(topics: pl.Series, alike: pl.DataFrame) -> csr_array:
    pairs = alike.filter(pl.col(end).is_in(topics.implode()) for end in ("topic", "other"))
    places = tuple(topics.search_sorted(pairs[end]).to_numpy() for end in ("topic", "other"))
    one_way = csr_array((np.ones(pairs.height), places), (len(topics), len(topics)))
    return csr_array((one_way + one_way.T + eye_array(len(topics))).sign())
