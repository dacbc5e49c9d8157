"""The people and links that tweets refer to: by the file's own fields, or else by the text."""

import polars as pl

from graphstore.schema.corpus import TWEET
from graphstore.store import GraphStore
from topictide.words.cleaning import RETWEET

KINDS = {
    "retweet": ("retweet_of", "retweeted_author", "retweeted_name"),
    "quote": ("quote_of", "quoted_author", "quoted_name"),
    "reply": ("reply_to", "replied_author", "replied_name"),
}
"""The columns that hold the other tweet, its author and that author's handle."""
IDS = ("id", "source_id", "local_id")
NO_ORIGINALS = pl.DataFrame(schema=dict.fromkeys(("id", "reference", "author", "name"), pl.String))

# Bluesky's handles are domains and Mastodon's end in one. Capitals after a full stop begin a sentence.
_HOST = r"[a-z0-9-]+(?:\.[a-z0-9-]+)+"
HANDLE = rf"(?:[a-z0-9_][a-z0-9_-]*(?:\.[a-z0-9][a-z0-9_-]*)+(?-u:\b)|[\p{{Latin}}0-9_]+)(?:@{_HOST})?"
MENTION = rf"(?-u:\B)[@＠]{HANDLE}"
CHINESE_MENTION = r"(?-u:\B)@[\w-]+"
"""Weibo's handles are written in Chinese. In Japanese, such letters after a handle are the next word."""
MENTIONS = (MENTION, CHINESE_MENTION)
PROFILE_LINK = r"(?i)(\b(?:twitter|x)\.com/|\bbsky\.app/profile/|[a-z]/@)([\w.:-]*\w)"
"""A link to an account or to one of its posts. The second group is the handle."""
NAMING_ID = r"^(?:at|https?)://|^tag:"
"""The ids of Bluesky and Mastodon posts spell out their author."""
URL = r"(?i-u:https?://)[!-~&&[^<>\"]]+…?"
LONGEST_KEY = 2_000
"""Bytes. Neo4j cannot index a much longer link or name."""

_text = pl.col("text")
_untyped = pl.col("mentions").is_null()
"""The file has no fields for these things, so the text must tell."""
_stated_retweet = pl.col("retweet_of").is_not_null() | pl.col("retweeted_author").is_not_null()
IS_RETWEET = _stated_retweet | (_untyped & _text.str.contains(RETWEET))
RETWEET_COLUMNS = ("text", "retweet_of", "retweeted_author", "mentions")
"""What IS_RETWEET reads."""


def stored_tweets(store: GraphStore, references: pl.Series) -> pl.DataFrame:
    """Return `id`, `reference`, `author` and `name` for the references that name a stored tweet.

    A reference is matched against each of IDS in turn. If it names several tweets, the rest of its row is
    null. The author is as the file gave it.
    """
    columns, found = [*IDS, "author", "author_name", "stated_author"], []
    for column in IDS:
        wanted = references.drop_nulls().unique().to_list()
        rows = store.read(TWEET, columns=columns, where={column: wanted}, slots=None if wanted else ())
        given = pl.coalesce("stated_author", "author")
        found.append(rows.select("id", reference=column, author=given, name="author_name"))
        references = references.filter(~references.is_in(rows[column].implode()))
    single = pl.when(pl.col("reference").is_unique()).then(pl.exclude("reference"))
    return pl.concat(found).with_columns(single).unique("reference")


def unattributed(tweets: pl.DataFrame) -> pl.DataFrame:
    """Return `slot` and `reference` for the tweets that these refer to without saying whose they are."""
    return pl.concat(
        tweets.filter(pl.col(author).is_null()).select("slot", reference=tweet).drop_nulls().unique()
        for tweet, author, _ in KINDS.values()
    )


def references(tweets: pl.DataFrame, originals: pl.DataFrame) -> pl.DataFrame:
    """Return `row`, `kind`, `given` (an id or a handle) and `name` for each person that a tweet refers to.

    Tweets have a `row` and say whether they are a `retweet`. The file's field comes first, then the author of
    the tweet among the stored `originals`, then the text. A retweet refers only to its original's author, since
    the rest of its text is not the retweeter's. The author who is answered is not also mentioned.
    """
    own, mention = tweets.filter(~pl.col("retweet")), pl.lit("mention")
    typed = _typed_mentions(own.filter(_untyped))
    leading = typed.filter("leading").select("row", typed="given")
    retweets = tweets.filter("retweet").with_columns(typed=_text.str.extract(rf"^\s*RT\s*@({HANDLE})"))
    replies = _targets(own.join(leading, on="row", how="left"), "reply", originals)
    listed = own.filter(pl.col("mentions").list.len() > 0).select(
        "row", kind=mention, given="mentions", name="mention_names"
    )
    mentions = pl.concat(
        [listed.explode("given", "name"), typed.select("row", kind=mention, given="given", name="given")]
    )
    handle = pl.col("name").str.to_lowercase()
    answered = pl.concat([replies.select("row", "name"), leading.rename({"typed": "name"})])
    mentions = (
        mentions.filter(pl.struct("row", pl.col("given").str.to_lowercase()).is_first_distinct())
        .join(answered, on=["row", handle], how="anti")
        .join(replies, on=["row", "given"], how="anti")
    )
    quotes = _targets(own.with_columns(typed=pl.lit(None, pl.String)), "quote", originals)
    found = pl.concat([_targets(retweets, "retweet", originals), quotes, replies, mentions])
    return found.filter(pl.col("given").str.len_bytes() + pl.col("name").str.len_bytes() <= LONGEST_KEY)


def _targets(tweets: pl.DataFrame, kind: str, originals: pl.DataFrame) -> pl.DataFrame:
    tweet, author, name = KINDS[kind]
    known = originals.select("reference", stored="author", stored_name="name")
    joined = tweets.select("row", "typed", tweet, author, name).join(
        known, left_on=tweet, right_on="reference", how="left"
    )
    given = pl.coalesce(author, "stored", "typed")
    spelt = pl.when(pl.col(author).is_not_null()).then(name).otherwise("stored_name")
    return joined.select("row", kind=pl.lit(kind), given=given, name=pl.coalesce(spelt, given)).drop_nulls()


def _typed_mentions(tweets: pl.DataFrame) -> pl.DataFrame:
    """Return `row`, the handle `given`, and whether it is `leading`. A handle that is cut short is left out."""
    bare = _text.str.replace_all(URL, " ")
    found = (
        pl.when(pl.col("lang") == "zh")
        .then(bare.str.extract_all(f"{CHINESE_MENTION}…?"))
        .otherwise(bare.str.extract_all(f"{MENTION}…?"))
    )
    return (
        tweets.filter(_text.str.contains("[@＠]"))
        .select("row", "text", given=found)
        .explode("given")
        .filter(~pl.col("given").str.ends_with("…"))
        .select(
            "row",
            pl.col("given").str.slice(1),
            leading=_text.str.starts_with(pl.col("given")) & pl.col("row").is_first_distinct(),
        )
    )


def links(tweets: pl.DataFrame) -> pl.DataFrame:
    """Return `row`, `url` and `domain` for each link of each tweet, in the order of the text."""
    rows = tweets.select("row", "text", "links")
    url = pl.col("url")
    trimmed = url.str.strip_chars_end(".,;:!?'")
    typed = (
        rows.filter(pl.col("links").is_null() & _text.str.contains("://", literal=True))
        .select("row", url=_text.str.extract_all(URL))
        .explode("url")
        .filter(~url.str.ends_with("…"))
        # A bracket at the end closes the sentence's, unless the link opened one.
        .with_columns(
            url=pl.when(url.str.contains(r"[(\[]"))
            .then(trimmed)
            .otherwise(url.str.strip_chars_end(".,;:!?')]"))
        )
    )
    stated = rows.filter(pl.col("links").list.len() > 0).select("row", url="links").explode("url")
    host = url.str.extract(r"^(?:\w+://)?(?:[^/?#@]*@)?([^/?#:]+\.[^/?#:.]+)").str.to_lowercase()
    return (
        pl.concat([stated, typed])
        .filter(url.str.len_bytes() <= LONGEST_KEY)
        .unique(maintain_order=True)
        .with_columns(domain=host.str.strip_prefix("www."))
        .drop_nulls()
    )
