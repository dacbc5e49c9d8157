import random
from hashlib import blake2b

import pytest

JULY = (1_533_080_880_000 - 1_288_834_974_657) << 22  # 2018-07-31 23:48


def table(*ids):
    return "id,time,text\n" + "".join(f"{name},2018-07-31 23:48,Post {row}\n" for row, name in enumerate(ids))


def twitter_ids(count):
    chance = random.Random(0)
    return [JULY + (number << 22) + (chance.randrange(1024) << 12) for number in range(count)]


def test_row_numbers_never_merge_posts_of_different_files(read):
    one, other = read("id,time,text\n1,2020-01-02,Fog\n"), read("id,time,text\n1,2020-01-02,Sun\n")
    assert one["source_id"] == other["source_id"] == ["1"]
    assert one["id"] != other["id"]


def test_a_made_id_is_stable_because_workspaces_store_it(read):
    digest = blake2b(b"\0".join([b"1577923200000000", b"ann", b"Fog", b""]), digest_size=8).hexdigest()
    found = read("id,time,author,text\n007,2020-01-02,ann,Fog\n")
    assert (found["id"], found["source_id"]) == ([f"20200102T000000-{digest}"], ["007"])


@pytest.mark.parametrize(
    "spelling", ["{}", "'{}", "'{}'", '"=""{}"""', "x{}", "ID:{}", "https://x.com/ann/status/{}?s=20"]
)
def test_a_tweet_id_names_the_same_tweet_in_a_table_and_in_json(read, status, spelling):
    found = read(table(spelling.format(JULY + 1)))
    assert (found["id"], found["source_id"]) == (read([status(JULY + 1)])["id"], [None])


@pytest.mark.parametrize(
    "rounded", ["1.02444E+18", "1,02444E+18", "1.0244415e18", "1024441500000000000", "1024441500000000100"]
)
def test_rounded_ids_merge_nothing(read, rounded):
    found = read(table(f'"{rounded}"', f'"{rounded}"'))
    assert len(set(found["id"])) == 2
    assert found["source_id"] == [rounded] * 2
    assert "rounded" in found.notes


def test_true_ids_that_end_in_zeros_stay_platform_ids(read):
    names = [str(name) for name in twitter_ids(5000)]
    assert any(name.endswith("0000") for name in names)
    assert read(table(*names))["id"] == names


def test_zeroed_ids_are_noticed_at_the_end_of_a_large_file(read):
    names = [str(name) for name in twitter_ids(10_000)]
    found = read(table(*names, *[names[0][:15] + "0000"] * 500))
    assert found.tweets["id"].n_unique() == 10_500


def test_rounded_user_ids_and_links_join_nobody(read):
    rows = "".join(f"2020-01-02,Fog,8.53261E+17,{name},9.1E+17\n" for name in ("ann", "bob"))
    found = read("time,text,user_id,screen_name,in_reply_to_status_id\n" + rows)
    assert (found["author"], found["reply_to"]) == (["ann", "bob"], [None, None])


def test_the_id_gives_twints_time_where_its_zone_is_a_name(read):
    header = "id,conversation_id,date,time,timezone,username,tweet\n"
    assert read(f"{header}{JULY},1,2018-08-01,08:48:00,東京 (標準時),ann,Fog\n").times == [
        "2018-07-31T23:48:00"
    ]


def test_a_tweet_id_gives_the_time_when_no_column_does(read):
    found = read(f"Tweet ID, Tweet Text\n{JULY + 1},Fog\n12,Too early to hold a time\n")
    assert (found.times, found.counts) == (["2018-07-31T23:48:00"], (1, 1, 0))
    assert "minutes out" in read("id,text\n1.02444E+18,Fog\n", time="id").notes
