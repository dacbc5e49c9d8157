"""A panel's figure or data as a file that makes sense away from its page."""

import io
import re
import textwrap
from urllib.parse import quote

from fastapi.responses import JSONResponse, Response

from topictide.core.errors import TopictideError
from topictide.core.tabular import WRITERS
from topictide.explorer.page import Page, Panel
from topictide.figures.saving import render
from topictide.figures.theme import Spec, specification, with_legend

PICTURES = {".svg": "image/svg+xml", ".pdf": "application/pdf", ".png": "image/png"}
LETTER = 6
"""Pixels that a letter of a subtitle takes."""


def download(page: Page, name: str, width: int) -> Response:
    """Serve `name`, which is a panel's id and an ending."""
    id, dot, ending = name.rpartition(".")
    panel, ending = next((panel for panel in page.panels if panel.id == id), None), dot + ending
    stem = re.sub(r"\W+", "-", f"{page.title[:60]} {id}".lower()).strip("-")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(stem + ending)}"}
    if panel and panel.chart and not panel.is_empty:
        spec = specification(panel.chart(width), width)
        if ending == ".json":
            return JSONResponse(spec)
        if ending in PICTURES:
            picture = render(_captioned(spec, page, panel, width), ending, width)
            return Response(picture, 200, headers, PICTURES[ending])
    if panel and panel.rows is not None and ending in WRITERS:
        WRITERS[ending](iter([panel.all_rows() if panel.all_rows else panel.rows]), file := io.BytesIO())
        return Response(file.getvalue(), 200, headers, "application/octet-stream")
    raise TopictideError(f"This page has no {name} to download.\nUse the links on the page.")


def _captioned(spec: Spec, page: Page, panel: Panel, width: int) -> Spec:
    """Add what the page says around the figure: its titles, how to read it, and its legend."""
    reading = [own for own in re.split(r"(?<=\.) ", panel.note) if not own.startswith(("Click", "Drag"))]
    title = {
        "text": textwrap.wrap(f"{page.title}: {panel.title}", width // (LETTER + 2)),
        "subtitle": textwrap.wrap(" ".join(reading), width // LETTER),
        "offset": 14,
    }
    return (with_legend(spec, panel.legend) if panel.legend else spec) | {"title": title}
