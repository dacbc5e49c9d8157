"""`report`: one HTML file that works offline and is safe to pass on."""

import re
from dataclasses import replace
from pathlib import Path

from markupsafe import Markup

from topictide.core.errors import TopictideError
from topictide.core.files import output_file, replacing
from topictide.core.own_files import is_report, report_path
from topictide.core.runs import consistent
from topictide.core.stores import Stores
from topictide.explorer import Visit
from topictide.output.digest import digest
from topictide.output.privacy import MENTION

WIDTHS = {False: [330, 680, 900, 1140], True: [320, 520]}
"""A file has no server to lay a figure out again, so it holds each, whole or half, for several windows."""
PERSONAL = ("text", "author", "author_name")


def report(
    workspace: Stores, path: str | Path | None = None, *, run: str | None = None, tweets: bool = False
) -> Path:
    """Write a run's report, and return its path. It holds no tweet text or author names unless `tweets`.

    >>> workspace.report("with-tweets.html", tweets=True).name
    'with-tweets.html'
    """
    named, path = bool(path), Path(path).expanduser() if path else report_path(workspace.folder)
    if path.suffix.lower() not in (".html", ".htm"):
        raise TopictideError(
            f"The report is a web page, and {path.name} does not name one.\nEnd it in .html."
        )
    content = _content(workspace, run, tweets)
    with output_file(path, is_report) if named else replacing(path) as partial:
        partial.write_text(content, encoding="utf-8")
    return path


@consistent
def _content(workspace: Stores, run: str | None, tweets: bool) -> str:

    from topictide.explorer.rendering import html

    visit = Visit(workspace, parameters={"run": run or ""}, report=True, tweets=tweets)
    page = digest(visit)
    if not tweets:
        panels = [
            panel if panel.rows is None else replace(panel, rows=panel.rows.drop(PERSONAL, strict=False))
            for panel in page.panels
        ]
        page = replace(page, panels=panels)
    body = html("page.html", page=page, visit=visit, widths=WIDTHS, demo=workspace.catalog.fact("demo"))
    # Mentions are words, so any panel may name an account.
    body = body if tweets else re.sub(MENTION, "@user", body)
    return html(
        "report.html", title=page.title, made_with=f"{visit.run}{' --tweets' * tweets}", body=Markup(body)
    )
