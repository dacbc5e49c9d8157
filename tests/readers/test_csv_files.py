import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topictide import TopictideError
from topictide.readers.options import MAX_RECORD_BYTES

PLAIN = 'time,author,text\n2020-01-02 03:04,ann,"Fog, then sun"\n2020-01-03 04:05,bob,Café open\n'


@given(
    st.lists(st.text('a ,;\t|"\n\\語'), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
def test_what_the_csv_module_writes_is_read_back(read, texts, delimiter, quoting, ending, tiny_pieces):
    rows = [[number, f"<{text}>", "2020-01-02"] for number, text in enumerate(texts)]
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, quoting=quoting, lineterminator=ending).writerows(
        [["id", "text", "time"], *rows]
    )
    found = read(file.getvalue(), tiny_pieces=tiny_pieces)
    assert sorted(zip(found["source_id"], found["text"], strict=True)) == [
        (str(row[0]), row[1]) for row in rows
    ]
    assert not found.rejected


@given(
    st.lists(
        st.sampled_from(["2020-01-02,", "a", '"', '""', ",", "\n", "\n2020-01-02,", " ", "\\", "\r"]),
        max_size=60,
    ),
    st.sampled_from(",\t"),
)
def test_any_text_is_read_alike_wherever_it_is_cut(read, parts, delimiter):
    content = ("time,text\n" + "2020-01-01,first\n" * 3 + "".join(parts)).replace(",", delimiter)
    whole, cut = read(content), read(content, tiny_pieces=True)
    assert sorted(whole["text"]) == sorted(cut["text"])
    assert whole.rejected == cut.rejected


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "\r\r\n"),
        PLAIN.rstrip(),
        PLAIN.replace("\n", ",\n"),
        PLAIN.replace('sun"\n', 'sun",,\n'),
        "Harbour posts\nExported:,2020-02-01\n\n" + PLAIN,
        PLAIN.replace("\n", "\n,,\n \n"),
        PLAIN.replace("time,author,text", " Created At , AUTHOR,Tweet Text"),
        PLAIN.replace(",ann,", ", ann, ").replace(",bob,", ", @bob, "),
        PLAIN.replace('sun"\n', 'sun"\n\ufefftime,author,text\n'),
        "sep=;\ntime;author;text\n2020-01-02 03:04;ann;Fog, then sun\n2020-01-03 04:05;bob;Café open\n",
        'date,time,author,text\n2 Jan 2020,3:04 AM,ann,"Fog, then sun"\n3 Jan 2020,04:05:00,bob,Café\0open\n',
    ],
)
def test_the_ways_that_people_save_a_table(read, saved):
    found = read(saved)
    assert found.tweets.sort("time").equals(read(PLAIN).tweets)
    assert found.counts == (2, 0, 0)


def test_a_stray_quote_costs_at_most_its_own_row(read):
    rows = [
        'a 5" nail',
        '"Open and never closed',
        "plain",
        '"Yes" she said',
        r'"an \"escaped\" one"',
        "too,many",
        '"two\nlines"',
    ]
    found = read("time,text\n" + "".join(f"2020-01-02,{row}\n" for row in rows) + "never,late\n")
    assert set(found["text"]) == {'a 5" nail', "plain", '"Yes" she said', 'an "escaped" one', "two\nlines"}
    assert [(line, record) for line, _, record in found.rejected] == [
        (3, '2020-01-02,"Open and never closed'),
        (7, "2020-01-02,too,many"),
        (10, "never,late"),
    ]


def test_a_tsv_that_quotes_nothing_keeps_its_rows_apart(read):
    texts = ['"A quote starts', "between", 'and one ends"']
    found = read("time\ttext\tauthor\n" + "".join(f"2020-01-02\t{text}\tann\n" for text in texts))
    assert sorted(found["text"]) == sorted(texts)


def test_a_row_above_the_limit_is_rejected(read):
    found = read(f'time,text\n2020-01-02,"{"a" * (MAX_RECORD_BYTES + 2**20)}"\n2020-01-02,small\n')
    assert found["text"] == ["small"]
    assert "limit" in found.rejected[0][1]


def test_an_undecodable_file_names_the_options(read):
    content = "time,text\n2020-01-02,ok\n2020-01-02,港の灯り\n"
    with pytest.raises(TopictideError, match=r"(?s)line 3.*--encoding.*cp932.*cp1252.*--replace-bad-bytes"):
        read(content.encode("cp932"))
    for encoding in ("cp932", "utf-16", "utf-8"):
        assert (
            read(content.encode(encoding) * 4, encoding=encoding, tiny_pieces=True)["text"].count("港の灯り")
            == 4
        )


@pytest.mark.parametrize("tiny_pieces", [False, True])
def test_bad_bytes_are_replaced(read, tiny_pieces):
    content = b"time,text\n" + b"2020-01-02,a\xff\xfe \xef\xbf\xbd \xe6\xb8\xaf\n" * 20
    found = read(content, replace_bad_bytes=True, tiny_pieces=tiny_pieces)
    assert found["text"] == ["a\ufffd\ufffd \ufffd 港"] * 20


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (
            "body,開始,終了\nFog at sea,2020/01/02,2020/03/04\n",
            {},
            "several columns that could be the time: 開始, 終了.\\sName one, as with --time 開始",
        ),
        (
            "what was said;what was meant;date\nFog at sea;Stay at home;2020/01/02\n",
            {},
            'no text column.*\\s.*--text "what was said"',
        ),
        ("id,text\n1,Fog at sea\n", {}, "no time column"),
        ("1,2020-01-02,Fog at sea\n", {}, "no header"),
        ("ann,1452824609,Fog at sea\n", {}, "no header"),
        (",Tweets\n0,Fog at sea\n1,Sun inland\n", {}, "no time column. Its columns are: Tweets"),
        (PLAIN, {"text": "words"}, "no column 'words'"),
        (PLAIN, {"keep": ("party",)}, "no column 'party'"),
        (PLAIN, {"tz": "Mars/Olympus"}, "time zone"),
        (PLAIN, {"encoding": "rot13"}, "not a text encoding"),
        ("%PDF-1.7\n", {}, "is a PDF file"),
    ],
)
def test_messages_name_the_cause(read, content, options, message):
    with pytest.raises(TopictideError, match=message):
        read(content, **options)


@pytest.mark.parametrize("content", ["", "\n\n", "time,text\n", "[]"])
def test_a_file_without_records(read, content):
    assert read(content).counts == (0, 0, 0)


@given(st.binary(max_size=30) | st.text('{}[]",;\t\n\r\\a\xa0\x0b=1', max_size=30).map(str.encode))
def test_any_bytes_give_no_tweets_or_a_message(read, content):
    try:
        assert read(content, replace_bad_bytes=True).counts[0] == 0
    except TopictideError as error:
        assert "posts" in str(error)


def test_kept_columns(read):
    found = read("time,text,Region,party\n2020-01-02,Fog,NA,\n", keep=("party", "region"))
    assert found["kept"] == ['{"party":null,"region":"NA"}']


def test_collectors_tables(read):
    twarc = read("id,conversation_id,author_id,author.username,created_at,text\n1,1,7,ann,2020-01-02,a\\nb\n")
    assert twarc.tweets.select("author", "author_name", "text").row(0) == ("7", "ann", "a\nb")
    twint = read(
        "id,conversation_id,date,time,timezone,username,tweet,reply_to\n1,1,2020-01-02,09:00:00,+0900,ann,Fog,[{}]\n"
    )
    assert (twint.times, twint["reply_to"]) == (["2020-01-02T00:00:00"], [None])
    emoji = "<ed><U+00A0><U+00BD><ed><U+00B8><U+0080><f0><U+009F><U+0098><U+0080><U+0001F600>"
    rtweet = read(
        f"status_id,user_id,screen_name,is_retweet,created_at,text,retweet_status_id\nx5,x7,ann,FALSE,2020-01-02,<U+6E2F>{emoji},NA\n"
    )
    assert rtweet.tweets.select("author", "text", "retweet_of").row(0) == ("7", "港😀😀😀", None)


def test_statuses_saved_through_pandas_read_as_their_json_does(read, status):
    def user(followers):
        return {
            "id": 7,
            "id_str": "7",
            "name": "O'Neill",
            "screen_name": "harbour",
            "followers_count": followers,
        }

    whole = {"full_text": 'It\'s "all" lit,\nto the last pier \ud83d'}
    original = status(
        1, "It's cut…", extended_tweet=whole, user={"id": 8, "id_str": "8", "screen_name": "pier"}
    )
    statuses = [
        status(10**17 + 2, user=user(5)),
        status(10**17 + 3, "RT @pier: It's…", user=user(6), retweeted_status=original),
        status(10**17 + 4, "It's cut…", user=user(7), extended_tweet=whole),
    ]
    table, records = read(pd.DataFrame(statuses).rename(columns=str.title).to_csv()), read(statuses)
    assert table["author"] == ["7"] * 3
    for column in ("id", "time", "author", "author_name", "text", "retweet_of", "retweeted_author"):
        assert table[column] == records[column]


def test_a_printed_user_with_calls_in_it_or_cut_short_still_names_the_author(read):
    found = read(
        "date,content,user,retweeted_status\n"
        "2020-01-02,Fog,\"{'username': 'ann', 'id': 5, 'created': datetime.datetime(2010, 1, 1)}\",\"{'id': 1, 'te\"\n"
        "2020-01-03,Sun,{bob},\n"
    )
    assert (found["author"], found["author_name"], found["text"]) == (
        ["5~ann", "{bob}"],
        ["ann", "{bob}"],
        ["Fog", "Sun"],
    )


@given(st.text("a '\"\\\né語"))
def test_a_text_that_was_saved_as_bytes_is_restored(read, text):
    posts = pd.DataFrame({"time": "2020-01-02", "text": [f"<{text}>".encode(), "b'day at Ann's'", "b'\\q'"]})
    assert sorted(read(posts.to_csv())["text"]) == sorted([f"<{text}>", "b'day at Ann's'", "b'\\q'"])
