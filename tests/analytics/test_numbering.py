import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from analytics.numbering import factorize


@given(st.lists(st.tuples(st.integers(-3, 3), st.sampled_from([0, 1, 2**32, 2**63, 2**64 - 1])), max_size=40))
def test_rows_are_numbered_in_order_of_first_appearance(rows):
    distinct = list(dict.fromkeys(rows))
    number, first = factorize(
        np.array([row[0] for row in rows], np.int64), np.array([row[1] for row in rows], np.uint64)
    )
    assert number.tolist() == [distinct.index(row) for row in rows]
    assert first.tolist() == [rows.index(row) for row in distinct]
