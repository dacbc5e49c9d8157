"""What an analysis takes over from those before it: a run's settings, and which run is the default."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from graphstore.catalog.tables import RUNS
from topictide.core.errors import TopictideError
from topictide.core.progress import log
from topictide.core.runs import DEFAULT_RUN, check_run_name, optional_run
from topictide.core.settings import RunSettings
from topictide.core.stores import Stores
from topictide.topics.parents import current_settings


def settings_for(
    workspace: Stores, run: str | None, settings: Mapping[str, Any], *, reset: bool = False
) -> RunSettings:
    """Return a run's settings with the given ones changed. `reset` keeps only its method and what it refines."""
    refuse_other_method(workspace, run, settings.get("method"))
    if not (recorded := workspace.catalog.rows(RUNS, run=check_run_name(run or DEFAULT_RUN))):
        return new_settings(workspace, settings)
    base = current_settings(workspace, recorded[0]).for_method(settings.get("method"))
    return new_settings(
        workspace, settings, RunSettings(method=base.method, within=base.within) if reset else base
    )


def new_settings(
    workspace: Stores, settings: Mapping[str, Any], base: RunSettings | None = None
) -> RunSettings:
    """Read the settings that a user gives, and put any thesaurus that they name in the graph."""
    from topictide.concepts.thesaurus import adopt

    given = {name: value for name, value in settings.items() if value is not None}
    chosen = RunSettings.parse(given, workspace.calendar, base)
    if "thesaurus" not in given:
        return chosen
    return replace(chosen, thesaurus=adopt(workspace, given["thesaurus"], chosen.lang))


def refuse_other_method(workspace: Stores, run: str | None, method: str | None) -> None:
    """Let another method replace a run only if the user names that run."""
    if run or not method or not workspace.exists:
        return
    for row in workspace.catalog.rows(RUNS, run=DEFAULT_RUN):
        if (own := row["settings"]["method"]) != RunSettings(method=method).method:
            raise TopictideError(
                f"Run {DEFAULT_RUN} uses the method {own}, and {method} would replace it.\n"
                f"Add --run {method} to keep both, or --run {DEFAULT_RUN} to replace it."
            )


def report_kept(run: str, settings: RunSettings, given: Mapping[str, Any]) -> None:
    """Say which settings come from the earlier analysis."""
    kept = {
        name: value for name, value in settings.chosen.items() if given.get(name) is None and name != "within"
    }
    if kept:
        options = " ".join(_as_option(name, value) for name, value in kept.items())
        undo = " --reset returns to the defaults." if kept.keys() != {"method"} else ""
        log.info("Run %s keeps its settings: %s.%s", run, options, undo)


def _as_option(name: str, value: object) -> str:
    flag = f"--{name.replace('_', '-')}"
    values = value if isinstance(value, list) else [value]
    return flag if value is True else " ".join(f"{flag} {shlex.quote(str(own))}" for own in values)


@contextmanager
def keeping_default(workspace: Stores, run: str | None) -> Iterator[None]:
    """Analyse a run. The default stays as it is, unless there is none yet or the user names no run."""
    before = optional_run(workspace, None)
    workspace.catalog.record(default_run=before or run or DEFAULT_RUN)
    yield
    if not run and before not in (None, DEFAULT_RUN):
        workspace.catalog.record(default_run=DEFAULT_RUN)
        log.warning(
            "Commands now read run %s by default. Give them --run %s for the other.", DEFAULT_RUN, before
        )
