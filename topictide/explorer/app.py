"""The web app: a route for each view, which also serves that view's figures and data."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.concurrency import run_in_threadpool

from topictide.core.errors import StoreError, TopictideError
from topictide.core.runs import consistent
from topictide.core.stores import Stores
from topictide.explorer import notices
from topictide.explorer.downloads import download
from topictide.explorer.guard import HEADERS, Guard
from topictide.explorer.navigation import Tab, can_show, navigation
from topictide.explorer.page import Page, View
from topictide.explorer.rendering import html
from topictide.explorer.views import all_views
from topictide.explorer.visit import Visit
from topictide.figures.pages import vega_javascript
from topictide.figures.theme import WIDTH

STALE = "This has been analysed again since the page was loaded.\nGo back to the overview."
PAGE_WIDTH, NARROWEST, WIDEST = 1176, 240, 2400
HALVES_FROM, BETWEEN_HALVES = 800, 62
"""As in the style sheet, so that most figures arrive at the width that they are shown at."""


def create_app(
    workspace: Stores,
    token: str | None = None,
    answering: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> FastAPI:
    """Each request is answered inside `answering`."""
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
            with answering():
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
        return _failure(
            Visit(workspace, request.url.path, request.query_params),
            "There is no such page.\nCheck its address.",
            404,
        )

    @app.exception_handler(500)
    def broken(request: Request, _: Exception) -> Response:
        message = "Something went wrong in topictide.\nThe terminal that runs the explorer has the details."
        return _failure(Visit(workspace, request.url.path, request.query_params), message, 500)

    return app


def _endpoint(workspace: Stores, view: View) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        parameters = dict(request.query_params)
        if request.method == "POST":
            parameters.update(parse_qsl((await request.body()).decode(errors="replace")))
        return await run_in_threadpool(_answer, workspace, view, request, parameters)

    return endpoint


def _answer(workspace: Stores, view: View, request: Request, parameters: dict[str, str]) -> Response:
    file, version = parameters.pop("download", None), parameters.pop("v", None)
    width = _width(request.headers.get("x-figure-width", ""))
    visit = Visit(workspace, view.path, parameters)
    try:
        if request.method == "POST" and view.post:
            if _is_stale(visit, version):
                raise TopictideError(STALE)
            return RedirectResponse(view.post(visit) or "/", 303)
        return _respond(workspace, view, parameters, version, file, width)
    except (TopictideError, StoreError) as error:
        status = 400 if isinstance(error, TopictideError) else 503
        if file or request.method == "POST":
            return PlainTextResponse(notices.for_a_browser(str(error)), status)
        return _failure(visit, str(error), status)


def _is_stale(visit: Visit, version: str | None) -> bool:
    return bool(version and visit.ids and version != visit.version(visit.ids))


@consistent
def _respond(
    workspace: Stores,
    view: View,
    parameters: dict[str, str],
    version: str | None,
    file: str | None,
    width: int | None,
) -> Response:
    """All of a page comes from one state of the store, even while an analysis is writing."""
    only = parameters.get("panel")
    visit = Visit(workspace, view.path, {name: text for name, text in parameters.items() if name != "panel"})
    if stale := _is_stale(visit, version):
        if file:
            raise TopictideError(STALE)
        page: Page | bytes = notices.changed(visit)
    else:
        page = view.page(visit) if can_show(visit, view) else notices.nothing_yet(visit)
    if isinstance(page, bytes):
        return Response(page, media_type="application/octet-stream")
    if file:
        return download(page, file, width or WIDTH)
    if only:
        page = replace(page, panels=[panel for panel in page.panels if panel.id == only])
    full = width or PAGE_WIDTH
    half = (full - BETWEEN_HALVES) // 2 if full >= HALVES_FROM else full
    questions, views = navigation(visit, view)
    content = html(
        "explorer.html",
        page=page,
        visit=visit,
        runs=visit.runs,
        run=visit.run if visit.runs else None,
        questions=questions,
        views=views,
        widths={False: [full], True: [half]},
        demo=workspace.catalog.fact("demo"),
    )
    return HTMLResponse(content, 410 if stale else 200)


def _width(header: str) -> int | None:
    return min(max(int(header), NARROWEST), WIDEST) if header.isdecimal() and len(header) < 6 else None


def _failure(visit: Visit, message: str, status: int) -> Response:
    """Explain a fault without reading the store, which may be its cause. The chosen run stays chosen."""
    run = None if message.startswith("There is no run") else visit.chosen_run
    home = f"/?{urlencode({'run': run})}" if run else "/"
    frame = {"runs": [], "run": run, "questions": [Tab("What happened", home, False)], "views": []}
    page = notices.failure(message, home)
    return HTMLResponse(html("explorer.html", page=page, visit=visit, widths={}, demo=None, **frame), status)
