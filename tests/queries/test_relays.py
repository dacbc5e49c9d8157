import polars as pl

from topictide.queries.relays import IDS, REFERENCES, fingerprints, trace

LONG = "bridge river north closed flood police morning traffic delay warning"


def traced(*tweets):
    """Each tweet is its words, and then any other fields. Its id is its place."""
    blank = dict.fromkeys([*IDS, *REFERENCES.values()]) | {"is_retweet": False}
    rows = [blank | {"id": str(n), "words": words.split()} | more for n, (words, more) in enumerate(tweets)]
    frame = pl.DataFrame(rows, schema_overrides=dict.fromkeys([*IDS, *REFERENCES.values()], pl.String))
    return trace(frame.with_columns(fingerprints()))


def test_every_kind_of_relay_goes_back_to_the_source():
    found = traced(
        (LONG, {"source_id": "post"}),
        (LONG, {}),
        ("no", {"reply_to": "1"}),
        ("no", {"retweet_of": "2"}),
        ("look", {"quote_of": "post"}),
        (LONG.rsplit(" ", 1)[0], {"is_retweet": True}),
        ("no", {}),
    )
    assert found["source"].to_list() == [0, 0, 0, 0, 0, 0, 6]
    assert found["origin"].to_list() == [0, 0, 2, 2, 4, 0, 6]
    assert found["via"].to_list()[1:6] == ["copy", "reply", "retweet", "quote", "retweet"]


def test_a_retweet_stands_in_for_a_source_that_is_not_stored():
    found = traced(("why", {"reply_to": "gone"}), *[("bridge closed", {"retweet_of": "gone"})] * 2)
    assert found["source"].to_list() == [1, 1, 1]
    assert found["missing"][1] == "gone"


def test_references_in_a_circle_end():
    assert traced(("one", {"reply_to": "1"}), ("two", {"reply_to": "0"}))["source"].to_list() == [0, 0]
