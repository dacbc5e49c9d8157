import json
import pickle
from dataclasses import dataclass, replace

import polars as pl
import pytest

from graphstore.schema.corpus import TWEET
from topictide.readers import ReadOptions, expand, pieces, reading, sources
from topictide.readers.identity import FileIds


@dataclass
class Reading:
    """All the batches of some sources."""

    batches: list

    def __getitem__(self, column):
        return self.tweets[column].to_list()

    @property
    def tweets(self):
        return pl.concat(batch.tweets for batch in self.batches)

    @property
    def times(self):
        return [time.isoformat().removesuffix("+00:00") for time in self["time"]]

    @property
    def rejected(self):
        return [row for batch in self.batches for row in batch.rejected.rows()]

    @property
    def notices(self):
        return [row for batch in self.batches for row in batch.notices.rows()]

    @property
    def counts(self):
        tweets = sum(batch.tweets.height for batch in self.batches)
        return tweets, len(self.rejected), sum(batch.ignored for batch in self.batches)

    @property
    def notes(self):
        return " ".join(note for batch in self.batches for note in batch.notes)


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Read a source, or a file's content given as text, bytes or a list of JSON records."""
    file = tmp_path_factory.mktemp("readers") / "posts"

    def read(given, *, tiny_pieces=False, **options):
        if isinstance(given, list):
            given = "".join(json.dumps(record) + "\n" for record in given)
        if isinstance(given, str | bytes) and given != "-":
            file.write_bytes(given.encode() if isinstance(given, str) else given)
            given = file
        with pytest.MonkeyPatch.context() as patch:
            if tiny_pieces:
                patch.setattr(sources, "_STEP", 61)
                patch.setattr(reading, "_OPENING_BYTES", 61)
            size = 1 if tiny_pieces else reading.PIECE_BYTES
            work = [
                piece for source in expand([given]) for piece in pieces(source, ReadOptions(**options), size)
            ]
        batches = [pickle.loads(pickle.dumps(piece))() for piece in work]
        ids = FileIds()
        batches = [replace(batch, tweets=ids.settle(batch.tweets)) for batch in batches]
        for batch in batches:
            assert list(batch.tweets.schema.items()) == list(pl.Schema(TWEET.columns).items())[:-3]
        return Reading(batches)

    return read


@pytest.fixture(scope="session")
def status():
    """Make an invented v1.1 tweet."""

    def status(number, text="The harbour lights are on", **fields):
        return {
            "created_at": "Tue Jul 31 23:48:05 +0000 2018",
            "id": number,
            "id_str": str(number),
            "text": text,
            "user": {"id": 70 + number, "id_str": str(70 + number), "screen_name": f"writer{number}"},
            "lang": "en",
        } | fields

    return status
