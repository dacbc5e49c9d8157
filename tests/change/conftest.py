import polars as pl
import pytest

from benchmarks.streams import Stream
from topictide import Workspace


@pytest.fixture
def ingested(tmp_path_factory):
    """Makes a workspace of hourly slots from a frame, or from each slot's texts."""

    def ingest(tweets, **options):
        if isinstance(tweets, list):
            slots = [at for at, own in enumerate(tweets) for _ in own]
            tweets = Stream().timed(pl.Series([text for own in tweets for text in own]), slots)
        workspace = Workspace(tmp_path_factory.mktemp("change"))
        workspace.ingest(tweets, jobs=1, **{"slot": "1h", "lang": "en"} | options)
        return workspace

    return ingest
