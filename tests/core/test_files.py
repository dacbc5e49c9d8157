"""Nothing that topictide did not write is overwritten, deleted or used in silence."""

import resource
from pathlib import Path

import polars as pl
import pytest

from tests.samples import posts
from topictide import TopictideError, Workspace
from topictide.corpus.staging import Staging, adopt_format_1

POSTS = posts(*((n, f"author{n}", f"breaking harbour fire {'boat' if n % 2 else 'smoke'}") for n in range(9)))


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def texts(folder, names):
    return {name: (folder / name).read_text() for name in names}


@pytest.mark.parametrize("rejected", ["rejected/papers-abc123.jsonl", "rejected"])
def test_a_workspace_shares_its_folder(tmp_path, caplog, rejected):
    mine = dict.fromkeys(["report.html", ".staging/plan.parquet", ".partial-report.html", rejected], "mine")
    write(
        tmp_path, mine | {"stopwords.txt": "breaking\n", "posts.csv": POSTS.write_csv() + "soon,wren,lost\n"}
    )
    with Workspace(tmp_path) as workspace:
        for _ in range(2):
            workspace.run(tmp_path / "posts.csv", jobs=1)
        assert f"word list {tmp_path / 'stopwords.txt'}, with 1 entry" in caplog.text
        assert sorted(path.name for path in tmp_path.glob("report*")) == ["report-2.html", "report.html"]
        assert len(list(tmp_path.glob("*rejected/posts.csv-*"))) == 1
        workspace.erase(authors="nobody", jobs=1)
    assert not [*tmp_path.glob("report-*"), *tmp_path.glob("*rejected/posts.csv-*")]
    assert texts(tmp_path, mine) == mine


def test_a_folder_of_posts_called_rejected_is_read(tmp_path):
    write(
        tmp_path,
        {"a.csv": POSTS[:5].write_csv() + "soon,wren,lost\n", "rejected/b.csv": POSTS[5:].write_csv()},
    )
    with Workspace(tmp_path) as workspace:
        assert [workspace.ingest(tmp_path).read for _ in range(2)] == [10, 10]


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.parquet", "t.xlsx", "g.graphml", "r.html", "f.svg"])
def test_an_output_replaces_only_an_earlier_output(demo_en, tmp_path, name):
    path, status = tmp_path / name, demo_en.status()
    writers = {".html": demo_en.report, ".svg": status.figure}
    save = writers.get(path.suffix, lambda path: demo_en.export("topics", path))
    path.write_text(mine := "topic,slot,note\n1,2,mine\n")
    with pytest.raises(TopictideError, match="not known as topictide's"):
        save(path)
    assert path.read_text() == mine
    path.write_text("")
    for _ in range(2):
        save(path)
    path.write_bytes(path.read_bytes() + b"my notes")
    with pytest.raises(TopictideError, match="has changed since"):
        save(path)


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_an_export_from_elsewhere_is_known_by_its_columns(demo_en, tmp_path, ending):
    save = getattr(pl.DataFrame, {"jsonl": "write_ndjson"}.get(ending, f"write_{ending}"))
    rows = demo_en.table("assignments").select("tweet", "topic", "weight")
    save(rows, earlier := tmp_path / f"earlier.{ending}")
    save(rows.with_columns(code=1), coded := tmp_path / f"coded.{ending}")
    edited = earlier.read_bytes()
    for _ in range(2):
        demo_en.export("assignments", earlier)
    assert [path.read_bytes() for path in tmp_path.glob("earlier-replaced-*")] == [edited]
    with pytest.raises(TopictideError, match="left as it is"):
        demo_en.export("assignments", coded)


def test_a_copy_spares_the_word_lists_that_it_finds(fresh, tmp_path):
    workspace = fresh()
    workspace.ingest(POSTS)
    write(target := tmp_path / "target", mine := {"terms.txt": "mine"})
    with pytest.raises(TopictideError, match="would replace it"):
        workspace.copy(target)
    assert [path.name for path in target.iterdir()] == ["terms.txt"] and texts(target, mine) == mine


def test_a_job_of_format_1_moves_out_of_the_users_folder(tmp_path):
    write(tmp_path, mine := {".staging/notes.txt": "mine"})
    POSTS.write_parquet(tmp_path / ".staging" / "chunk-0000000.parquet")
    adopt_format_1(tmp_path)
    staged = Staging(tmp_path).between(POSTS["time"][0], POSTS["time"][-1])
    assert staged["text"].to_list() == POSTS["text"][:-1].to_list()
    assert [path.name for path in Path(tmp_path, ".staging").iterdir()] == ["notes.txt"]
    assert texts(tmp_path, mine) == mine


def test_a_limit_on_file_size_is_explained(fresh, told, demo_en, tmp_path):
    workspace, limits = fresh().init(), resource.getrlimit(resource.RLIMIT_FSIZE)
    jobs = [lambda: workspace.ingest(told, jobs=1)] + [
        lambda ending=ending: demo_en.export("tweets", tmp_path / f"out.{ending}")
        for ending in ("csv", "jsonl", "parquet", "xlsx")
    ]
    resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, limits[1]))
    try:
        for job in jobs:
            with pytest.raises(TopictideError, match="no room"):
                job()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert workspace.ingest(told, jobs=1).stored == told.height and not list(tmp_path.glob("*out*"))
