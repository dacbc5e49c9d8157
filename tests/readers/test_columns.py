"""Tables that no list of names foresees."""

import json
import re
import shlex

import pytest

from topictide.core.errors import TopictideError
from topictide.readers.options import MAX_KEPT_COLUMNS

TWEET_ID = "1024441550000000123"


@pytest.mark.parametrize(
    "header",
    [
        "päivä,kirjoittaja,viesti",
        "작성일,작성자,댓글",
        "snippet.publishedAt,snippet.authorDisplayName,snippet.textOriginal",
        "A,B,C",
    ],
)
def test_time_author_and_text_are_found_by_their_values(read, header):
    handles = ["ann_1", "bob22", "cy_harbour", "di3", "eve_the_2nd"]
    found = read(header + "".join(f"\n2020-01-02 03:04,{name},Fog at sea this morning" for name in handles))
    assert (found.times[0], found["text"][0]) == ("2020-01-02T03:04:00", "Fog at sea this morning")
    assert found["author"] == handles


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("user_created,sent", "2010-01-05 10:00,2020-01-02 03:04"),
        ("scraped_at,when", "2024-01-05 10:00,2020-01-02 03:04"),
        ("date,date_utc", "2020-01-02 12:04,2020-01-02 03:04"),
        ("timestamp,epoch", "2020-01-02 05:04,1577934240"),
        ("date,sent_at", "2020-01-02,2020-01-02 03:04"),
        ("date,klo", "2020-01-02,03:04"),
        ("date,time", "2020-01-02,3h04"),
        ("date,time", "20200102,0304"),
        ("date,time", "43832,0.127778"),
        ("date,timezone", "2020-01-02 04:04,Europe/Paris"),
    ],
)
def test_the_posts_own_time_is_chosen_in_utc_and_in_full(read, header, cells):
    assert read(f"{header},text\n{cells},Fog\n").times == ["2020-01-02T03:04:00"]


@pytest.mark.parametrize(
    ("content", "cause", "time"),
    [
        ("date,time,text\n2020-01-02,teatime,Fog\n", "time of day", "2020-01-02T00:00:00"),
        ("date,timezone,text\n2020-01-02 03:04,Narnia,Fog\n", "time zone", "2020-01-02T03:04:00"),
        (
            "first seen,last seen,opened,text\n2020-01-02,2021-01-02,2022-05-06,Fog\n",
            "several",
            "2020-01-02T00:00:00",
        ),
        (f"id,text\n{TWEET_ID},Fog\n", "are Twitter's", "2018-07-31T23:47:00"),
    ],
)
def test_a_doubtful_time_stops_the_reading_with_a_hint_that_works(read, content, cause, time):
    with pytest.raises(TopictideError, match=cause) as error:
        read(content)
    hint = shlex.split(re.findall(r'--time ("[^"]*"|\w+)', str(error.value))[-1])[0]
    assert read(content, time=hint).times[0][:16] == time[:16]


def test_a_short_label_under_a_texts_name_is_not_the_text(read):
    found = read(
        "time,status,teksti\n2020-01-02,in review,Fog lay over the harbour until the first ferry left\n"
    )
    assert found["text"][0].startswith("Fog lay")


def test_an_accounts_date_is_neither_used_nor_suggested(read):
    with pytest.raises(TopictideError, match="--time COLUMN"):
        read("account_created_at,text\n2010-01-05,Fog\n")


def test_a_time_column_beats_a_tweet_id(read):
    assert read(f"tweet_id,sent,text\n{TWEET_ID},2020-01-02,Fog\n").times == ["2020-01-02T00:00:00"]


def test_a_title_that_rows_share_is_kept_and_not_joined(read):
    found = read("time,title,comment\n" + "".join(f"2020-01-02,The video,Fog {row}\n" for row in range(4)))
    assert (found["text"][0], found["kept"][0]) == ("Fog 0", '{"title":"The video"}')


def test_an_id_that_repeats_names_no_post(read):
    found = read("post_id,time,text\n" + "".join(f"{TWEET_ID},2020-01-02,Fog {row}\n" for row in range(4)))
    assert (len(set(found["id"])), found["source_id"]) == (4, [TWEET_ID] * 4)


def test_counts_are_numbers_however_they_are_shown(read):
    found = read('time,text,likes,retweets,followers\n2020-01-02,Fog,"1,204",1.2K,７.0\n')
    assert found.tweets.select("like_count", "retweet_count", "follower_count").row(0) == (1204, 1200, 7)


def test_other_columns_are_kept_up_to_a_limit(read):
    names = [f"c{number:02}" for number in range(MAX_KEPT_COLUMNS + 1)]
    content = f"time,text,quoted_text,{','.join(names)}\n2020-01-02,Fog,Another's words{',1' * len(names)}\n"
    found = read(content)
    assert list(json.loads(found["kept"][0])) == names[:-1]
    assert f"not kept: quoted_text, {names[-1]}" in found.notes
    assert read(content, keep=(names[-1],))["kept"] == [f'{{"{names[-1]}":"1"}}']
    assert read(content, keep=("",))["kept"] == [None]


@pytest.mark.parametrize("tiny_pieces", [False, True])
def test_equal_rows_are_numbered_wherever_the_file_is_cut(read, tiny_pieces):
    rows = "".join(f"{name},2020-01-02,Yes\n" for name in ("1", "2", "1", "", ""))
    found = read("id,time,text\n" + rows, tiny_pieces=tiny_pieces)
    assert [name.removeprefix(found["id"][0]) for name in found["id"]] == ["", "-2", "", "-3", "-4"]
