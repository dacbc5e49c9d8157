import gzip

import polars as pl
import pytest

from tests.samples import assert_same
from topictide import TopictideError
from topictide.jobs import Step


def until_quiet(steps):
    done = list(iter(steps.__next__, Step(0, 0))) + list(iter(steps.__next__, Step(0, 0)))
    return Step(sum(step.stored for step in done), sum(step.analysed for step in done))


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_a_growing_file_ends_as_the_whole_file_would(fresh, told, tmp_path, ending):
    tweets = told.head(400).with_columns(pl.col("text").str.replace(" ", '\n"')).drop("story")
    late = pl.int_range(pl.len()) == 3
    tweets = pl.concat([tweets.filter(~late), tweets.filter(late)])
    whole = (tweets.write_csv() if ending == "csv" else tweets.write_ndjson()).encode()
    (path := tmp_path / f"stream.{ending}").touch()
    workspace, direct = fresh(), fresh()
    steps = workspace.follow(path, slot="1h", every=0)
    assert next(steps) == Step(0, 0)

    path.write_bytes(whole[: len(whole) * 2 // 3])
    first = next(steps)
    assert first.analysed == len(workspace.slot_sizes()) - 1 > 0, "the latest slot is still open"
    assert next(steps) == Step(0, 1), "its time is up, and the file is quiet"
    path.write_bytes(whole[:-20])
    until_quiet(steps)
    path.write_bytes(whole)
    assert until_quiet(steps).stored == 1

    direct.run(path, slot="1h")
    assert_same(workspace, direct)
    assert not (workspace.folder / "rejected").exists()


def test_a_folder_is_followed_through_new_replaced_and_compressed_files(fresh, told, tmp_path):
    (folder := tmp_path / "incoming").mkdir()
    workspace = fresh()
    steps = workspace.follow(folder, slot="1h", every=0)
    assert until_quiet(steps).stored == 0
    (folder / "now.jsonl").write_text(told[:50].write_ndjson() + "not a record\n")
    assert until_quiet(steps).stored == 50
    (folder / "now.jsonl").write_text(told[50:150].write_ndjson())
    (folder / "old.jsonl.gz").write_bytes(gzip.compress(told[150:180].write_ndjson().encode()))
    with type(workspace)(workspace.folder).writing():
        assert next(steps) == Step(0, 0)
    assert until_quiet(steps).stored == 130
    assert workspace.runs()["stale_slots"].item() == 0


def test_following_needs_a_width(fresh, tmp_path):
    with pytest.raises(TopictideError, match="--slot"):
        next(fresh().follow(tmp_path))
