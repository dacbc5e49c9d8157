"""Figures as files, made without the network."""

import re
from pathlib import Path

from topictide.core.errors import TopictideError
from topictide.core.files import check_replaceable, output_file
from topictide.core.results import Figure
from topictide.figures.theme import WIDTH, Chart, specification, themed

ENDINGS = (".svg", ".pdf", ".png", ".html")
PNG_SCALE = 2
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def check_ending(path: str | Path) -> str:
    """Return the ending of a figure's file, if that may be written. Call it before long work."""
    if (ending := Path(path).suffix.lower()) not in ENDINGS:
        raise TopictideError(
            f"The ending of {Path(path).name} names no format for figures.\nEnd it in {', '.join(ENDINGS)}."
        )
    check_replaceable(Path(path).expanduser())
    return ending


def save(chart: Chart, path: str | Path, *, width: int = WIDTH) -> Path:
    """Write a figure in the format that the file's ending names."""
    path = Path(path).expanduser()
    content = render(chart, check_ending(path), width)
    with output_file(path) as partial:
        partial.write_bytes(content)
    return path


def deliver(chart: Chart, path: str | Path | None, width: int) -> Figure:
    """Return a chart for a notebook, and save it if a `path` is given."""
    if path:
        save(chart, path, width=width)
    return themed(chart, width)


def render(chart: Chart, ending: str, width: int = WIDTH) -> bytes:
    import vl_convert

    from topictide.figures.fonts import drawable

    spec = specification(chart, width)
    if ending == ".html":
        from topictide.figures.pages import figure_page

        return figure_page(spec).encode()
    svg = NOT_XML.sub("", vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))
    if ending == ".svg":
        return svg.encode()
    svg = drawable(svg)
    return vl_convert.svg_to_pdf(svg) if ending == ".pdf" else vl_convert.svg_to_png(svg, scale=PNG_SCALE)
