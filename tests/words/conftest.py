import polars as pl
import pytest

from topictide.words import Lexicon, tokenise


@pytest.fixture(scope="session")
def read():
    """One text's row, as a dict."""

    def row(text, lang=None, **lists):
        frame = tokenise(
            pl.Series([text], dtype=pl.String), pl.Series([lang], dtype=pl.String), Lexicon(**lists)
        )
        return frame.row(0, named=True)

    return row


@pytest.fixture(scope="session")
def words(read):
    return lambda text, lang=None, **lists: read(text, lang, **lists)["words"]
