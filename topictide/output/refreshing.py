"""Keeping the workspace's own report true to the user's edits."""

from graphstore.catalog.tables import RUNS
from topictide.core.own_files import report_options, report_path
from topictide.core.progress import log
from topictide.core.stores import Stores
from topictide.output.report import report


def refresh_report(workspace: Stores) -> None:
    """Write the report in the workspace's folder again as it was asked for, if there is one."""
    if not (path := report_path(workspace.folder)).exists():
        return
    run, tweets = report_options(path) or (None, False)
    if run and workspace.catalog.rows(RUNS, run=run):
        log.info("Updated %s.", report(workspace, run=run, tweets=tweets))
    else:
        log.warning("%s does not show this edit. `topictide report` writes it again.", path)
