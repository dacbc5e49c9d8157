"""The manual's examples run, and it leaves nothing out."""

import gzip
import inspect
import re
import shlex
import shutil
import zipfile
from pathlib import Path

import polars as pl
import pytest
import typer
from typer.testing import CliRunner

from cli.main import app
from tests.news.stories import PREFIXES
from topictide import Workspace
from topictide.demo import story
from topictide.explorer.serving import Explorer

ROOT = Path(__file__).parent.parent
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
}
EXAMPLE = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMANDS = typer.main.get_command(app).commands
GRAPH, CATALOG = "bolt://127.0.0.1:7687", "postgresql://topictide@127.0.0.1:5432/topictide"
INTERNAL = {"slot_sizes", "find_slot", "writing", "require_readable"}


@pytest.fixture(scope="module")
def desk(demo_en, tmp_path_factory):
    """A folder with all that the examples take for granted: the demo, here and in `quake`, and a user's files."""
    folder = tmp_path_factory.mktemp("desk")
    for place in (folder, folder / "quake"):
        shutil.copytree(demo_en.folder, place, dirs_exist_ok=True)
    told = story("en", 0, 1500)
    told.write(folder / "tweets.jsonl")
    lines = (folder / "tweets.jsonl").read_bytes()
    (folder / "tweets.jsonl.gz").write_bytes(gzip.compress(lines))
    with zipfile.ZipFile(folder / "archive.zip", "w") as archive:
        archive.writestr("tweets.jsonl", lines)
    (folder / "more-posts").mkdir()
    sheet = told.tweets.select(
        Date=pl.col("time").dt.to_string("%Y-%m-%d %H:%M"), User="author", Message="text", party="story"
    )
    sheet.write_excel(folder / "survey.xlsx")
    sheet.write_csv(folder / "more-posts" / "posts.csv")
    sheet.write_csv(folder / "posts.csv")
    labels = ("Fire", "Rain", "Refinery", "Train", "Earthquake", "Water", "Power cut")
    (folder / "thesaurus.ttl").write_text(
        PREFIXES + "".join(f':c{n} skos:prefLabel "{label}"@en .\n' for n, label in enumerate(labels))
    )
    (folder / "toukou.csv").write_text("投稿日,body,party\n2021/10/12 23:48,雨が降る,a\n", encoding="cp932")
    return folder


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if EXAMPLE.search(text)])
def test_a_pages_examples_run_in_order(request, desk, tmp_path, monkeypatch, page):
    text = PAGES[page]
    if GRAPH in "".join(code for _, code in EXAMPLE.findall(text)):
        servers = request.getfixturevalue("servers")
        text = text.replace(GRAPH, servers.graph).replace(CATALOG, servers.catalog)
    monkeypatch.chdir(shutil.copytree(desk, tmp_path / "desk"))
    monkeypatch.setattr("webbrowser.open", lambda url: None)
    monkeypatch.setattr(Explorer, "wait", Explorer.close)
    names = {}
    for kind, code in EXAMPLE.findall(text):
        if kind == "python":
            exec(code, names)
            continue
        for line in re.findall(r"^\$ (?:uv run )?topictide (.*)", code.replace("\\\n", ""), re.MULTILINE):
            if line.startswith("copy restored"):
                servers.empty()
            done = CliRunner().invoke(
                app,
                shlex.split(line, comments=True),
                env={"TOPICTIDE_GRAPH": None, "TOPICTIDE_CATALOG": None},
            )
            assert done.exit_code == 0, f"{line}\n{done.output}\n{done.exception!r}"


def test_every_command_is_listed():
    assert set(re.findall(r"^\| `([a-z]+)", PAGES["docs/commands.md"], re.MULTILINE)) == set(COMMANDS)


def test_every_option_is_described():
    manual = set(re.findall(r"--[a-z-]+", "".join(PAGES.values())))
    options = [
        option for command in COMMANDS.values() for option in command.params if option.opts[0].startswith("-")
    ]
    assert [
        option.opts for option in options if manual.isdisjoint([*option.opts, *option.secondary_opts])
    ] == []
    assert all(option.help for option in options)


def test_every_method_is_listed():
    methods = {
        name for name, _ in inspect.getmembers(Workspace, inspect.isfunction) if not name.startswith("_")
    }
    assert methods - INTERNAL - set(re.findall(r"`(\w+)`", PAGES["docs/python.md"])) == set()


def test_every_link_leads_somewhere():
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page, text in PAGES.items():
        for target, anchor in re.findall(
            r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"```.*?```", "", text, flags=re.DOTALL)
        ):
            path = (ROOT / page).parent / target if target else ROOT / page
            if not path.exists() or (anchor and anchor not in anchors(path)):
                broken.append((page, target, anchor))
    assert broken == []
