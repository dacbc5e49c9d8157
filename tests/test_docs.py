"""The manual's examples run and print what it shows, and it leaves nothing out."""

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
STEP = re.compile(r"^\$ (?:uv run )?topictide (.*)\n((?:[^$\n].*\n)*)", re.MULTILINE)
"""A command, and the lines of its output that follow it."""
COMMANDS = typer.main.get_command(app).commands
GRAPH, CATALOG = "bolt://127.0.0.1:7687", "postgresql://topictide@127.0.0.1:5432/topictide"


def not_printed(shown, output):
    """List the shown lines that the output lacks, in that order. A line may leave out columns and words."""
    missing, position = [], 0
    for line in shown.splitlines():
        cells = (r"\s+".join(map(re.escape, cell.split())) for cell in re.split(r"  +", line.strip()))
        pattern = re.compile(".*?".join(rf"(?<!\S){cell}(?!\S)" for cell in cells))
        if found := pattern.search(output, position):
            position = found.end()
        else:
            missing.append(line)
    return missing


def test_shown_output_may_be_shortened_but_not_changed():
    output = "story  kind   tweets\nS1     event     776\nS2     theme      76\n"
    assert not_printed("story  tweets\nS1  776", output) == []
    assert not_printed("S1  76\nS2  76\nS1  776", output) == ["S1  76", "S1  776"]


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
        for line, shown in STEP.findall(code.replace("\\\n", "")):
            if line.startswith("copy restored"):
                servers.empty()
            done = CliRunner().invoke(
                app,
                shlex.split(line, comments=True),
                env={"TOPICTIDE_GRAPH": None, "TOPICTIDE_CATALOG": None},
            )
            assert done.exit_code == 0, f"{line}\n{done.output}\n{done.exception!r}"
            assert not_printed(shown, done.output) == [], f"{line}\n{done.output}"


def test_every_command_is_listed():
    first_column = "".join(re.findall(r"^\| (`.*?) \|", PAGES["docs/commands.md"], re.MULTILINE))
    assert set(re.findall(r"`([a-z4]+)", first_column)) == set(COMMANDS)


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
