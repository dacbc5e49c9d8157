"""What tables call their columns.

Letter case, accents, spaces and punctuation do not count, so tweet_id is also "Tweet ID". A dotted name is
also a path into a cell that holds a printed object.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

NAMES = {  # for each role, the best first
    "id": "id_str tweet_id_str tweet_id status_id comment_id message_id post_id id doc_id document_id uri mid "
    "cid review_id ツイートid 投稿id 评论id 微博id tweet_url tweet_link status_url permalink",
    "time": "created_at tweet_created_at tweet_created tweet_time tweet_timestamp created_utc created_time "
    "posted_at published_at datetime timestamp_ms timestamp tweet_date post_date created_date date_created "
    "publish_date published_date publication_date pub_date date_published creation_date utc date time created "
    "posted published date_utc time_utc 投稿日時 ツイート日時 作成日時 日時 日付 fecha_hora fecha datum year",
    "clock": "time hora heure ora uhrzeit zeit tijd saat время 時刻 時間 时间 시간 time_of_day hour",
    "zone": "timezone tz utc_offset zone offset タイムゾーン 时区",
    "author": "user.id_str user.id user.did author.id from_user_id_str from_user_id account_id author.did uid "
    "from_id 用户id ユーザーid",
    "author_name": "screen_name user.screen_name author.screen_name author.username user.username user.handle "
    "author.handle handle username from_user author user author_name account speaker poster ユーザー名 ユーザー "
    "投稿者 usuario autor reviewer commenter sender from nickname auteur utilisateur pseudo autore utente "
    "verfasser benutzer nutzer gebruiker kullanıcı kullanıcı_adı yazar автор "
    "пользователь 用户昵称 用户名 昵称 作者 用户 发布者 작성자 "
    "닉네임 사용자 المستخدم اسم_المستخدم الكاتب penulis pengguna",
    "text": "full_text text tweet_text raw_content tweet tweet_content post_text content body message post "
    "comment selftext tweets 本文 テキスト ツイート本文 ツイート 投稿内容 texto contenido mensaje texte speech",
    "title": "headline headlines headline_text title post_title subject titulo titre titel titolo заголовок 标题 "
    "タイトル 見出し 제목",
    "lang": "lang language tweet_lang tweet_language 言語 idioma",
    "retweet_of": "retweet_of retweeted_status.id_str retweeted_status.id retweet_status_id "
    "referenced_tweets_retweeted_id retweeted_tweet_id retweet_tweet_id retweeted_id retweet_id shared_post_id",
    "retweeted_author": "retweeted_author retweeted_status.user.id_str retweeted_status.user.id "
    "retweeted_user_id retweet_user_id user_rt_id",
    "retweeted_name": "retweeted_status.user.screen_name retweet_screen_name retweeted_username "
    "retweeted_screen_name",
    "reply_to": "in_reply_to_status_id_str in_reply_to_status_id in_reply_to_status_status_id "
    "reply_to_status_id referenced_tweets_replied_to_id in_reply_to_tweet_id in_reply_to_id reply_to_id "
    "reply_to reply_to_sid reply_to_message_id reply_to_msg_id replies_to_id "
    "parent_comment_id parent_id parent",
    "replied_author": "in_reply_to_user_id_str in_reply_to_user_id in_reply_to_status_user_id "
    "reply_to_user_id reply_to_uid",
    "replied_name": "in_reply_to_screen_name in_reply_to_username in_reply_to_status_screen_name "
    "reply_to_screen_name reply_to_sn",
    "quote_of": "quote_of quoted_status.id_str quoted_status.id quote_status_id referenced_tweets_quoted_id "
    "quoted_tweet_id quote_tweet_id quoted_id quote_url",
    "quoted_author": "quoted_status.user.id_str quoted_status.user.id quoted_user_id",
    "quoted_name": "quoted_status.user.screen_name quoted_screen_name quoted_username",
    "mentions": "mentions_user_id mentioned_ids",
    "mention_names": "mentions_screen_name mentioned_names",
    "links": "urls_expanded urls_expanded_url expanded_urls entities_urls outlinks urls link_attachment_link",
    "retweet_count": "retweet_count retweets_count public_metrics_retweet_count retweets num_retweets "
    "repost_count reposts_count reposts share_count statistics_share_count "
    "shares repost_num 转发数 リツイート数",
    "like_count": "like_count likes_count favorite_count favourite_count public_metrics_like_count likes "
    "num_likes like_num digg_count favorites statistics_like_count upvotes 点赞数 いいね数",
    "follower_count": "follower_count followers_count user.followers_count user_followers followers "
    "author_public_metrics_followers_count author_followers 粉丝数 フォロワー数",
}
FULLER_TEXTS = (
    "retweeted_status.extended_tweet.full_text retweeted_status.full_text retweeted_status.text retweet_text "
    "extended_tweet.full_text"
)
"""Where these have a value, it is the whole of what the text column cuts short."""

# The patterns below match whole words of a name, as `words` gives them. Words in scripts without spaces
# match anywhere.


def _any(spaced: str, unspaced: str = "") -> re.Pattern[str]:
    alternatives = [rf"\b(?:{'|'.join(spaced.split())})\b", *unspaced.split()]
    return re.compile(unicodedata.normalize("NFKD", "|".join(alternatives)))


_PEOPLE = "user author owner account sender creator poster reviewer commenter from profile"
PERSON = _any(_PEOPLE, "用户 ユーザー 投稿者 作者 アカウント")
ID = _any(r"\w*id ids did index no number", "编号")
USER_ID = re.compile(rf"(?:{'|'.join(_PEOPLE.split())}) ?(?:channel )?(?:id|did|uid)$")
HANDLE = re.compile(r"(?:screen ?name|user ?name|handle|acct|unique ?id)$")
NAME = re.compile(r"(?:name|nick|名|昵称)$")
ELSEWHERE = _any(r"retweet(?:ed)? quoted? reply replied parent mention\w* ^original referenced target to")
"""Marks a column about another post or person than the row's own."""
OTHERS_WORDS = re.compile(
    r"\b(retweeted|quoted?|parent|original|reply|referenced|mentions?)\b.*(text|content|body|user|author|name|status)"
    r"|^retweet (text|name|description)|^(reply to|mentions|user rt)$"
)
TIME = _any(
    r"\w*time\w* \w*date\w* creat\w+ post(?:ed)? publi\w+ sent utc ts epoch when at dt day fecha datum data "
    "дата время tanggal tarih",
    "日 时间 時間 時刻 날짜 시간 تاريخ",
)
POSTING = _any(r"creat\w+ posted publi\w+ sent", "发布 投稿 작성")
LATER = _any(
    r"updated? modified edit\w* collect\w* scrape\w* retriev\w+ crawl\w* fetch\w* index\w* import\w* ingest\w* "
    r"download\w* last expir\w+ until delet\w+",
    "更新 采集 爬取 取得",
)
ACCOUNT_TIME = _any(
    rf"(?:{'|'.join(_PEOPLE.split())})\w* join\w* regist\w+ birth\w* since signup", "注册 登録 用户"
)
TEXT = _any(
    r"\w*text\w* body content\w* messag\w+ msg comm?ent\w* review caption tweet post status answer response "
    "inhalt nachricht kommentar beitrag testo текст сообщение комментарий yorum metin komentar isi",
    "正文 内容 本文 评论 コメント 내용 댓글 본문 نص تغريدة",
)
SUMMARY = _any("description desc summary abstract snippet")
TWITTER = re.compile("tweet|twitter|^status ?(id|url)$|^id str$|ツイート")


@lru_cache(maxsize=4096)
def words(name: str) -> str:
    """Spell a name as lower-case words: authorDisplayName is "author display name"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", unicodedata.normalize("NFC", name))
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced)).casefold().strip()


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    return words(name).replace(" ", "")


_TEXTS, _TITLES = (frozenset(map(key, NAMES[role].split())) for role in ("text", "title"))


def names_text(header: Iterable[str], *, titles: bool = True, timed: bool = False) -> bool:
    """Tell whether one of these is a usual name of a text, and if `timed`, whether one is of a time."""
    keys = set(map(key, header))
    has_text = not keys.isdisjoint(_TEXTS) or (titles and not keys.isdisjoint(_TITLES))
    return has_text and (not timed or any(TIME.search(words(name)) for name in header))
