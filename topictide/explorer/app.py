"""The web app: a route for each view, which also serves that view's figures and data."""

from __future__ import annotations

import io
from collections.abc import Awaitable, Callable
from urllib.parse import parse_qsl, quote

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse, RedirectResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.concurrency import run_in_threadpool

from topictide.core.errors import StoreError, TopictideError
from topictide.core.runs import consistent
from topictide.core.stores import Stores
from topictide.core.tabular import WRITERS
from topictide.explorer.guard import HEADERS, Guard
from topictide.explorer.page import Page, Panel, View
from topictide.explorer.rendering import html
from topictide.explorer.views import all_views
from topictide.explorer.visit import Visit
from topictide.figures.pages import vega_javascript
from topictide.figures.saving import render
from topictide.figures.theme import WIDTH, specification

PICTURES = {".svg": "image/svg+xml", ".pdf": "application/pdf", ".png": "image/png"}
PAGE_WIDTH, NARROWEST, WIDEST = 1176, 240, 2400
HALVES_FROM, BETWEEN_HALVES = 800, 62
"""As in the style sheet, so that most figures arrive at the width that they are shown at."""


def create_app(workspace: Stores, token: str | None = None) -> FastAPI:
    app = FastAPI(openapi_url=None)
    guard = Guard(token)

    @app.middleware("http")
    async def guarded(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        response: Response
        if refusal := guard.refusal(request):
            response = PlainTextResponse(refusal, 403)
        elif token and "token" in request.query_params:
            # The token moves to a cookie, so that addresses can be copied without it.
            rest = request.url.remove_query_params("token")
            response = RedirectResponse(f"/{rest.path.lstrip('/')}?{rest.query}".rstrip("?"), 303)
            response.set_cookie(guard.cookie(request), token, httponly=True, samesite="lax")
        else:
            response = await proceed(request)
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.get("/static/vega.js")
    def vega() -> Response:
        return Response(
            vega_javascript(), media_type="text/javascript", headers={"Cache-Control": "max-age=3600"}
        )

    app.mount(
        "/static", StaticFiles(packages=[("topictide.explorer", "static"), ("topictide.figures", "static")])
    )
    for view in all_views():
        app.add_route(
            view.path, _endpoint(workspace, view), methods=["GET", "POST"] if view.post else ["GET"]
        )

    @app.exception_handler(404)
    def lost(request: Request, _: Exception) -> Response:
        return _failure(Visit(workspace, request.url.path), "There is no such page.\nCheck its address.", 404)

    @app.exception_handler(500)
    def broken(request: Request, _: Exception) -> Response:
        message = "Something went wrong in topictide.\nThe terminal that runs the explorer has the details."
        return _failure(Visit(workspace, request.url.path), message, 500)

    return app


def _endpoint(workspace: Stores, view: View) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        parameters = dict(request.query_params)
        if request.method == "POST":
            parameters.update(parse_qsl((await request.body()).decode(errors="replace")))
        return await run_in_threadpool(_answer, workspace, view, request, parameters)

    return endpoint


def _answer(workspace: Stores, view: View, request: Request, parameters: dict[str, str]) -> Response:
    download = parameters.pop("download", None)
    width = _width(request.headers.get("x-figure-width", ""))
    visit = Visit(workspace, view.path, parameters)
    try:
        if request.method == "POST" and view.post:
            return RedirectResponse(view.post(visit) or "/", 303)
        return _respond(workspace, view, parameters, download, width)
    except (TopictideError, StoreError) as error:
        status = 400 if isinstance(error, TopictideError) else 503
        if download or request.method == "POST":
            return PlainTextResponse(str(error), status)
        return _failure(visit, str(error), status)


@consistent
def _respond(
    workspace: Stores, view: View, parameters: dict[str, str], download: str | None, width: int | None
) -> Response:
    """All of a page comes from one state of the store, even while an analysis is writing."""
    visit = Visit(workspace, view.path, parameters)
    page = view.page(visit)
    if isinstance(page, bytes):
        return Response(page, media_type="application/octet-stream")
    if download:
        return _download(page, download, width or WIDTH)
    full = width or PAGE_WIDTH
    half = (full - BETWEEN_HALVES) // 2 if full >= HALVES_FROM else full
    runs = visit.runs
    offered = [each for each in all_views() if not each.offered or each.offered(workspace)]
    return HTMLResponse(
        html(
            "explorer.html",
            page=page,
            visit=visit,
            runs=runs,
            navigation={each: visit.url(each.path) for each in offered if each.nav},
            widths={False: [full], True: [half]},
            demo=workspace.catalog.fact("demo"),
        )
    )


def _download(page: Page, name: str, width: int) -> Response:
    id, dot, ending = name.rpartition(".")
    panel: Panel | None = next((panel for panel in page.panels if panel.id == id), None)
    ending, headers = dot + ending, {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    if panel and panel.chart and not panel.is_empty:
        if ending == ".json":
            return JSONResponse(specification(panel.chart(width), width))
        if ending in PICTURES:
            return Response(render(panel.chart(width), ending, width), 200, headers, PICTURES[ending])
    if panel and panel.rows is not None and ending in WRITERS:
        WRITERS[ending](iter([panel.all_rows() if panel.all_rows else panel.rows]), file := io.BytesIO())
        return Response(file.getvalue(), 200, headers, "application/octet-stream")
    raise TopictideError(f"This page has no {name} to download.\nUse the links on the page.")


def _width(header: str) -> int | None:
    return min(max(int(header), NARROWEST), WIDEST) if header.isdecimal() and len(header) < 6 else None


def _failure(visit: Visit, message: str, status: int) -> Response:
    """Explain a fault without reading the store, which may be its cause."""
    cause, _, fix = message.partition("\n")
    page = Page(cause, lead=fix, kind="Cannot show this", template="failure.html")
    navigation = {view: view.path for view in all_views() if view.nav and not view.offered}
    content = html(
        "explorer.html", page=page, visit=visit, runs=[], navigation=navigation, widths={}, demo=None
    )
    return HTMLResponse(content, status)
