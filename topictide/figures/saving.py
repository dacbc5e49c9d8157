"""Figures as files, made without the network."""

from __future__ import annotations

import functools
import re
from importlib.metadata import version
from pathlib import Path

from topictide.errors import TopictideError
from topictide.figures.theme import WIDTH, Chart, specification
from topictide.files import replacing
from topictide.progress import log

ENDINGS = (".svg", ".pdf", ".png", ".html")
PNG_SCALE = 2
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def check_ending(path: str | Path) -> str:
    """Return the ending of a figure's file. Call it before long work, so that a slip costs nothing."""
    if (ending := Path(path).suffix.lower()) not in ENDINGS:
        raise TopictideError(
            f"The ending of {Path(path).name} names no format for figures.\nEnd it in {', '.join(ENDINGS)}."
        )
    return ending


def save(chart: Chart, path: str | Path, *, width: int = WIDTH) -> Path:
    """Write a figure in the format that the file's ending names."""
    path = Path(path).expanduser()
    content = render(chart, check_ending(path), width)
    with replacing(path) as partial:
        partial.write_bytes(content)
    return path


def render(chart: Chart, ending: str, width: int = WIDTH) -> bytes:
    import vl_convert

    from topictide.figures.fonts import drawable

    spec = specification(chart, width)
    if ending == ".html":
        from topictide.explorer.rendering import standalone_figure

        return standalone_figure(spec).encode()
    svg = NOT_XML.sub("", vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))
    if ending == ".svg":
        return svg.encode()
    svg = drawable(svg)
    return vl_convert.svg_to_pdf(svg) if ending == ".pdf" else vl_convert.svg_to_png(svg, scale=PNG_SCALE)


@functools.cache
def vega_javascript() -> str:
    """Return Vega for a browser. vl-convert takes two seconds to bundle it, so the user's cache keeps it."""
    from platformdirs import user_cache_path

    cached = user_cache_path("topictide") / f"vega-{version('vl-convert-python')}.js"
    if cached.is_file():
        return cached.read_text(encoding="utf-8")
    import vl_convert

    script = vl_convert.javascript_bundle(None)  # type: ignore[arg-type]
    try:
        with replacing(cached) as partial:
            partial.write_text(script, encoding="utf-8")
    except OSError as error:
        log.debug("Vega is not cached: %s", error)
    return script
