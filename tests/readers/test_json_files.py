import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topictide import TopictideError
from topictide.readers.options import MAX_RECORD_BYTES, MAX_TEXT_CHARACTERS

WRITERS = {
    "lines": lambda records: "".join(json.dumps(record, ensure_ascii=False) + "\r\n" for record in records),
    "array": json.dumps,
    "indented array": lambda records: json.dumps(records, indent=2),
    "arrays on lines": lambda records: "\n".join(json.dumps([record]) for record in records),
    "indented objects": lambda records: "\n".join(json.dumps(record, indent=1) for record in records),
    "archive": lambda records: "window.YTD.tweets.part0 = " + json.dumps([{"tweet": one} for one in records]),
    "Grailbird": lambda records: "Grailbird.data.tweets_2018_07 = \n " + json.dumps(records, indent=1),
    "search page": lambda records: "\ufeff" + json.dumps({"statuses": records}, indent=1),
}


@settings(max_examples=40)
@given(
    st.sampled_from(list(WRITERS)),
    st.lists(st.text('a{}[]"\\,\n語😀'), min_size=1, max_size=5),
    st.booleans(),
)
def test_every_layout_gives_the_same_tweets_wherever_it_is_cut(read, status, layout, texts, tiny_pieces):
    records = [status(number, f"<{text}>") for number, text in enumerate(texts, 1)]
    found = read(WRITERS[layout](records), tiny_pieces=tiny_pieces)
    assert found["text"] == [record["text"] for record in records]
    assert found.counts == (len(records), 0, 0)


def test_records_with_no_line_break_between_them(read, status):
    assert read(json.dumps(status(1)) + json.dumps(status(2)))["id"] == ["1", "2"]


@pytest.mark.parametrize("tiny_pieces", [False, True])
def test_a_broken_line_is_rejected_with_its_number(read, status, tiny_pieces):
    good = json.dumps(status(1))
    found = read(f"{good}\n\n{good[:40]}\n17\n{good}\n{good[:9]}", tiny_pieces=tiny_pieces)
    assert found.counts == (2, 3, 0)
    assert [(line, record) for line, _, record in found.rejected] == [
        (3, good[:40]),
        (4, "17"),
        (6, good[:9]),
    ]


def test_a_split_file_may_start_inside_a_record(read, status):
    good = json.dumps(status(1))
    assert read(f"{good[30:]}\n{good}\n").counts == (1, 1, 0)


def test_an_array_that_is_cut_short_keeps_its_whole_records(read, status):
    found = read(json.dumps([status(1), None, status(2), status(3)], indent=1)[:-30])
    assert found["id"] == ["1", "2"]
    assert [line for line, _, _ in found.rejected] == [14, 27]


def test_a_fault_that_hides_the_rest_of_an_array_fails_the_file(read, status):
    broken = json.dumps([status(number) for number in range(1, 5)], indent=1).replace('"writer2"', '"writer2')
    with pytest.raises(TopictideError, match="unmatched quote or brace near line 14"):
        read(broken)


def test_nul_and_lone_surrogates_lose_no_text(read, status):
    raw_nul = json.dumps(status(3, "raw#byte")).replace("#", "\0")
    escaped = [json.dumps(status(1, "left\0right")), json.dumps(status(2, "half \ud83d 😀"))]
    found = read("\n".join([*escaped, raw_nul]))
    assert sorted(found["text"]) == ["half \ufffd 😀", "left right", "raw byte"]


def test_pythons_nan_is_a_missing_value_and_stays_in_a_text(read):
    found = read([{"time": "2020-01-02", "author": float("nan"), "text": "x: NaN, \\ud83d"}])
    assert (found["author"], found["text"]) == ([None], ["x: NaN, \\ud83d"])


def test_entities_are_decoded_once_and_links_are_left_alone(read, status):
    text = "caf&eacute; &#128512; &amp;gt; &#0;&#xD800; https://a.example/?a=1&copy=2&notes;"
    assert read([status(1, text)])["text"] == [
        "café 😀 &gt; \ufffd\ufffd https://a.example/?a=1&copy=2&notes;"
    ]


def test_records_beyond_the_limits_are_rejected_and_the_rest_is_read(read, status):
    def nested(depth):
        return '{"time": "2020-01-01", "text": "Deep", "x": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"

    lines = [
        json.dumps(status(1, "a" * MAX_TEXT_CHARACTERS)),
        json.dumps(status(2, "a" * (MAX_TEXT_CHARACTERS + 1))),
        json.dumps(status(3, "a" * (MAX_TEXT_CHARACTERS * 2))),
        *map(nested, (100, 100_000)),
        json.dumps(status(4)),
    ]
    found = read("\n".join(lines))
    assert found.counts == (3, 3, 0)
    assert [line for line, reason, _ in found.rejected if "limit" in reason] == [2, 3, 5]


def test_an_endless_record_in_an_array_is_refused(read):
    with pytest.raises(TopictideError, match="line 2: the record is larger than the limit"):
        read('[\n{"text": "' + "a" * 2 * MAX_RECORD_BYTES)


def test_a_json_row_may_lack_its_author_but_a_slip_in_the_name_is_noticed(read):
    rows = [{"time": "2020-01-02", "text": "Fog", "by": "ann"}, {"time": "2020-01-02", "text": "Sun"}]
    assert read(rows, author="by")["author"] == ["ann", None]
    assert "nothing for --author bye" in read(rows, author="bye").notes


def test_json_rows_name_their_missing_column(read):
    rows = [{"updated": "2020-01-02 03:04", "body": "Two words"}]
    with pytest.raises(
        TopictideError, match=r"no time column. Its columns are: updated, body.\s.*--time updated"
    ):
        read(rows)
    assert read(rows, time="updated").times == ["2020-01-02T03:04:00"]
