"""The public API: its signatures, results and examples."""

import doctest
import inspect
import shutil
import typing

import polars as pl
import pytest
import typer
from typer.testing import CliRunner

import topictide
from cli.main import app
from tests.servers import ON_SERVERS
from topictide import Result, TopictideError, Workspace
from topictide.core.results import Drawable, draw

METHODS = {name: method for name, method in vars(Workspace).items() if not name.startswith("_")}
COMMANDS = typer.main.get_command(app).commands
OF_THE_TERMINAL = {"--workspace", "--format", "--figure", "--limit", "--yes", "--embedded"}
# A command that has several methods behind it, and the options that choose among them.
SEVERAL = {
    "run": ("run follow", "--follow"),
    "ingest": ("ingest", "--dry-run"),
    "label": ("label edits", "--undo"),
    "events": ("import_events", "--file --remove --clear"),
    "spread": ("spread", "--stored"),
    "authors": ("authors author", "--groups"),
    "neo4j": ("", ""),
}


@pytest.mark.parametrize("name", METHODS)
def test_every_option_is_in_the_signature_with_its_type(name):
    parameters = inspect.signature(METHODS[name]).parameters.values()
    hints = typing.get_type_hints(METHODS[name])
    assert {own.name for own in parameters} | {"return"} == hints.keys()
    assert all(own.kind is not own.VAR_KEYWORD for own in parameters)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_of_a_command_is_a_keyword(name):
    methods, choosing = SEVERAL.get(name, (name, ""))
    keywords = {own for method in methods.split() for own in inspect.signature(METHODS[method]).parameters}
    known = {f"--{own.replace('_', '-')}" for own in keywords} | OF_THE_TERMINAL | set(choosing.split())
    options = [option.opts for option in COMMANDS[name].params if option.opts[0].startswith("-")]
    assert [spellings for spellings in options if known.isdisjoint(spellings)] == []


def test_a_wrong_keyword_names_the_nearest_right_one(tmp_path):
    with pytest.raises(TopictideError, match=r"run has no option 'methd'.\nDid you mean 'method'"):
        Workspace(tmp_path).run(pl.DataFrame(), methd="nmf")
    assert not any(tmp_path.iterdir())
    assert "nmf" in typing.get_args(typing.get_args(typing.get_type_hints(Workspace.run)["method"])[0])


def test_every_result_is_exported_and_has_a_figure():
    returned = {typing.get_type_hints(method)["return"] for method in METHODS.values()}
    results = [kind for kind in returned if isinstance(kind, type) and issubclass(kind, Drawable)]
    assert len(results) > 12
    assert [
        kind for kind in results if kind.__name__ not in topictide.__all__ or kind not in draw.registry
    ] == []


def test_a_result_gives_its_tables_by_name_and_shows_them_as_text(awkward, markup):
    shown = awkward.show(awkward.lineages()["lineage"][0], limit=500)
    assert isinstance(shown, Result) and shown["words"] is shown.words
    assert "groups" not in shown and "scale" not in shown
    assert "<h4>tweets</h4>" in shown._repr_html_() and "<i>" not in shown._repr_html_()


def test_the_plainer_results_draw(demo_en, desk, tmp_path):
    results = {
        "Tweets": [
            demo_en.status(),
            demo_en.preview(desk / "posts.csv"),
            demo_en.show(demo_en.topics()["topic"][0]),
        ],
        "Sentiment": [demo_en.reactions()],
        "negative": [demo_en.sequences("veldmere")],
        "Refinery": [demo_en.coverage(desk / "thesaurus.ttl")],
    }
    for text, own in results.items():
        for number, result in enumerate(own):
            result.figure(path := tmp_path / f"{text}-{number}.svg")
            assert text in path.read_text(encoding="utf-8")


def test_a_figure_needs_a_known_ending(demo_en, tmp_path):
    with pytest.raises(TopictideError, match="names no format"):
        demo_en.turnover().figure(tmp_path / "figure.gif")


def test_help_groups_the_commands_and_cuts_no_summary():
    shown = CliRunner().invoke(app, ["--help"]).output
    assert shown.index("Start here") < shown.index("What happened?") < shown.index("Who disagreed?")
    listed = [line for line in shown.partition("Start here")[2].splitlines() if line.startswith(" ")]
    assert sorted(line.split()[0] for line in listed) == sorted(COMMANDS)
    assert all(line.endswith(".") and not line.endswith("...") for line in listed)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[ON_SERVERS] * (name == "cypher")) for name in ("Workspace", *METHODS)]
)
def test_the_example_runs(request, desk, tmp_path, monkeypatch, name):
    monkeypatch.chdir(shutil.copytree(desk, tmp_path / "desk"))
    text = METHODS.get(name, Workspace).__doc__
    with Workspace("quake") as workspace:
        names = {"workspace": workspace, "Workspace": Workspace}
        if "served." in text:
            servers = request.getfixturevalue("servers")
            workspace.copy("served", graph=servers.graph, catalog=servers.catalog)
            names["served"] = Workspace("served")
        example = doctest.DocTestParser().get_doctest(text, names, name, None, None)
        failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
