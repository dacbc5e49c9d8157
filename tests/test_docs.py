"""The manual's examples run, and it leaves nothing out."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from cli.main import app
from tests.servers import ON_SERVERS
from topictide import Workspace
from topictide.explorer.serving import Explorer

ROOT = Path(__file__).parent.parent
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
}
EXAMPLE = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMANDS = typer.main.get_command(app).commands
GRAPH, CATALOG = "bolt://127.0.0.1:7687", "postgresql://topictide@127.0.0.1:5432/topictide"


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(name, marks=[ON_SERVERS] * (GRAPH in text))
        for name, text in PAGES.items()
        if EXAMPLE.search(text)
    ],
)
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
    assert set(re.findall(r"^\| `([a-z4]+)", PAGES["docs/commands.md"], re.MULTILINE)) == set(COMMANDS)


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
    methods = {name for name in vars(Workspace) if not name.startswith("_")}
    assert methods - set(re.findall(r"`(\w+)`", PAGES["docs/python.md"])) == set()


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
