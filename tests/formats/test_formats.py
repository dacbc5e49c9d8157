"""Every format that was ever released still opens, whole.

Each archive holds a workspace made from `sample.csv`, a part of the generated demo, and its exports at the time.
It has two runs, a thesaurus, a label, an event, levels, a breakpoint and an erased author. Never remake one.
"""

import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from topictide import Workspace
from topictide.core.config import FORMAT
from topictide.studies.change.breakpoints import stored_breakpoints


@pytest.fixture(params=range(1, FORMAT + 1))
def old(request, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(f"{request.param}.zip"), tmp_path)
    with Workspace(tmp_path / "workspace") as workspace:
        yield workspace


def test_it_gives_what_it_gave(old, tmp_path):
    upgraded = old.catalog.fact("from_format_1")
    exports = {path.stem: pl.read_parquet(path) for path in (tmp_path / "exports").iterdir()}
    assert len(exports) >= 6
    for name, saved in exports.items():
        rows = old.table(name).select(saved.columns)
        if upgraded and name == "rivals":  # found again, by the present method
            assert rows.height
        else:
            assert_frame_equal(rows, saved)
    assert old.check(jobs=1).is_empty()
    assert stored_breakpoints(old).height
    assert old.events()["text"].to_list() == ["Statement"]
    assert old.clusters(run="vectors")["clusters"].height == 3
    assert old.coverage(run="vectors")["concepts"]["concept"].to_list() == ["Rain"]


def test_work_goes_on_in_it(old, tmp_path):
    counts = old.ingest(tmp_path / "sample.csv", keep="story", jobs=1)
    assert (counts.stored, counts.duplicate, counts.suppressed) == (0, 966, 67)
    assert "Named" in old.lineages()["label"]
    assert old.analyze(jobs=1).slots == 6
    assert old.edits()["text"].to_list() == ["Named"]
    assert old.erase(authors=old.table("tweets")["author"][0], jobs=1).tweets
    assert old.check(jobs=1).is_empty()
