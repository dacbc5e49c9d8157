"""From tweets to the evidence on each author: words, hashtags, links, and whom they retweet."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array

from analytics.camps.find import Evidence
from analytics.camps.sides import AuthoredTexts
from graphstore.schema.authors import REFERS_TO, SHARES
from graphstore.schema.corpus import TWEET
from topictide.core.stores import Stores
from topictide.queries.authors.profiles import marked_authors
from topictide.queries.authors.references import IS_RETWEET, RETWEET_COLUMNS
from topictide.words.emoji import without_emoji

COLUMNS = ("id", "author", "author_name", "lang", "words", "hashtags", *RETWEET_COLUMNS)
MOST_TEXTS = 25
"""Of one author, drawn at random. The busiest authors would otherwise decide the camps."""
WORD, HASHTAG, MENTION, ACCOUNT, LINK = range(5)
WEIGHTS = np.array([1.0, 1.0, 2.0, 3.0, 1.0])
"""How many words a feature of each kind counts for. A hashtag counts as a word too."""
KINDS = 8
"""A feature is a hash, with its kind as the remainder by this."""


@dataclass(frozen=True)
class AuthorEvidence:
    evidence: Evidence
    authors: pl.Series
    """The id of each author number."""
    texts: pl.DataFrame
    """Each text's tweet `id` and `author`, and its `story` if it came with one."""

    def rows_of(self, stories: pl.Series) -> NDArray[np.intp]:
        return np.flatnonzero(self.texts["story"].is_in(stories.implode()).fill_null(False).to_numpy())


def read_texts(workspace: Stores, bundles: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Read the tweets of some ABOUT rows, a bundle at a time. Automated accounts are left out."""
    store, automated, texts = workspace.store, marked_authors(workspace).implode(), []
    for about in bundles:
        slots = about["slot"].unique().to_list()
        relayed = store.read(REFERS_TO, slots=slots, columns=["tweet", "target", "kind"])
        accounts = (
            relayed.filter(pl.col("kind").is_in(["retweet", "quote"]))
            .group_by(id="tweet")
            .agg(accounts="target")
        )
        links = store.read(SHARES, slots=slots, columns=["tweet", "url", "domain"])
        urls = links.group_by(id="tweet").agg(urls=pl.col("url").append(pl.col("domain")))
        tweets = (
            store.read(TWEET, slots=slots, columns=COLUMNS)
            .filter(~pl.col("author").is_in(automated))
            .join(about.select("topic", id="tweet"), on="id", maintain_order="left")
            .join(accounts, on="id", how="left", maintain_order="left")
            .join(urls, on="id", how="left", maintain_order="left")
        )
        texts.append(_reduced(tweets))
    return pl.concat(texts)


def _reduced(tweets: pl.DataFrame) -> pl.DataFrame:
    """Reduce tweets to a few numbers each, so that a whole corpus fits in memory."""
    words, text, element = pl.col("words"), pl.col("text"), pl.element()
    tweets = (
        tweets.filter(pl.col("author").is_not_null(), words.list.len() > 0)
        .with_columns(wording=words.list.join(" ").hash())
        .unique(["author", "wording"], keep="first", maintain_order=True)
    )
    is_mention = element.str.starts_with("@")
    spaced = text.str.count_matches(" ", literal=True) + 1
    return tweets.select(
        "id",
        "author",
        "lang",
        "topic",
        "wording",
        handle=_feature("@" + pl.col("author_name").fill_null(pl.col("author")).str.to_lowercase(), MENTION),
        features=pl.concat_list(
            without_emoji(words).list.eval(
                _feature(element, pl.when(is_mention).then(MENTION).otherwise(WORD))
            ),
            *(
                pl.col(column).fill_null([]).list.eval(_feature(element, kind))
                for column, kind in (("hashtags", HASHTAG), ("accounts", ACCOUNT), ("urls", LINK))
            ),
        ),
        forms=pl.concat_arr(
            measure.cast(pl.Float32)
            for measure in (
                pl.col("urls").list.len().fill_null(0) > 0,
                IS_RETWEET,
                pl.col("hashtags").list.len() > 0,
                text.str.contains(r"(?:^|[ (\[$])[0-9]"),
                (1 - words.list.len() / spaced).clip(0, 1),
            )
        ),
    )


def gather_evidence(texts: pl.DataFrame, alike: pl.DataFrame) -> AuthorEvidence | None:
    """Number the `texts` of the authors who have two or more. `alike` pairs each `topic` with an `other`."""
    author = pl.col("author")
    texts = (
        texts.unique(["author", "wording"], keep="first", maintain_order=True)
        .filter(author.is_duplicated())
        .sort(author.hash(), "author", pl.struct("author", "wording").hash())
        .with_columns(number=author.rle_id())
        .with_columns(place=pl.int_range(pl.len()).over("number"))
        .filter(pl.col("place") < MOST_TEXTS)
    )
    if texts.is_empty():
        return None
    # An author stands with those who mention or retweet them.
    firsts = texts.with_row_index("row").filter(place=0)
    cells = pl.concat(
        [
            texts.select("features").with_row_index("row").explode("features"),
            firsts.select("row", features="handle"),
            firsts.select("row", features=_feature(author, ACCOUNT)),
        ]
    )
    features = cells["features"].unique().sort()
    column = cells["features"].replace_strict(
        features, pl.int_range(len(features), dtype=pl.Int32, eager=True)
    )
    places = cells["row"].to_numpy().astype(np.int32), column.to_numpy()
    holds = csr_array((np.ones(cells.height, np.float32), places)).sign()
    kinds = (features % KINDS).to_numpy().astype(np.intp)
    topics = texts["topic"].unique().sort()
    evidence = Evidence(
        AuthoredTexts(holds, texts["number"].to_numpy().astype(np.int64), WEIGHTS[kinds]),
        kinds == WORD,
        _languages(texts),
        texts["wording"].reinterpret(signed=True).to_numpy(),
        texts["forms"].to_numpy(),
        topics.search_sorted(texts["topic"]).to_numpy().astype(np.int64),
        _adjacency(topics, alike),
    )
    return AuthorEvidence(evidence, firsts["author"], texts.select("id", "author", "^story$"))


def _feature(name: pl.Expr, kind: int | pl.Expr) -> pl.Expr:
    return name.hash() // KINDS * KINDS + (pl.lit(kind) if isinstance(kind, int) else kind).cast(pl.UInt64)


def _languages(texts: pl.DataFrame) -> NDArray[np.int64]:
    """Number each text by its author's main language. An author of no known language has the corpus's."""
    known = texts.filter(pl.col("lang") != "und").group_by("number", "lang").len()
    ranked = known.with_columns(overall=pl.sum("len").over("lang")).sort("len", "overall", "lang")
    main = ranked.unique("number", keep="last").select("number", "lang")
    spoken = texts.select("number").join(main, on="number", how="left", maintain_order="left")["lang"]
    return spoken.fill_null(main["lang"].mode().min() or "und").rank("dense").to_numpy().astype(np.int64)


def _adjacency(topics: pl.Series, alike: pl.DataFrame) -> csr_array:
    pairs = alike.filter(pl.col(end).is_in(topics.implode()) for end in ("topic", "other"))
    places = tuple(topics.search_sorted(pairs[end]).to_numpy() for end in ("topic", "other"))
    one_way = csr_array((np.ones(pairs.height), places), (len(topics), len(topics)))
    return csr_array((one_way + one_way.T + eye_array(len(topics))).sign())
