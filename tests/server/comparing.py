from polars.testing import assert_frame_equal

from graphstore.schema import TABLES
from topictide.output.export import EXPORTS


def assert_same(workspace, expected):
    """Check that two workspaces hold the same rows in every table, and export the same bytes."""
    runs = [row["run"] for row in expected.runs().sort("run").to_dicts()]
    assert sorted(workspace.runs()["run"]) == runs
    assert workspace.slot_sizes() == expected.slot_sizes()
    for table in TABLES:
        for run in runs if table.by_run else [None]:
            assert_frame_equal(
                *(one.store.read(table, run=run) for one in (workspace, expected)), check_exact=True
            )
    for name in EXPORTS if runs else ["tweets"]:
        ours, theirs = (one.export(name, one.folder / f"{name}.jsonl") for one in (workspace, expected))
        assert ours.read_bytes() == theirs.read_bytes(), name
