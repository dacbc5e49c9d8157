"""Web pages that draw figures, and that hold all their own scripts and styles."""

import functools
from importlib.metadata import version
from pathlib import Path

import jinja2
from markupsafe import Markup

from topictide.core.files import replacing
from topictide.core.progress import log
from topictide.figures.theme import Spec


def templates(*more: Path) -> jinja2.Environment:
    """Load the `templates` and `static` folders beside this module and in `more`. Templates escape everything."""
    homes = [Path(__file__).parent, *more]

    def inline(name: str) -> Markup:
        """Return one of our own static files, to stand inside a page."""
        text = vega_javascript() if name == "vega.js" else static.get_source(environment, name)[0]
        return Markup(text.replace("</script", r"<\/script").replace("<!--", r"\x3C!--"))

    static = jinja2.FileSystemLoader([home / "static" for home in homes])
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([home / "templates" for home in homes]),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.globals["inline"] = inline
    return environment


def figure_page(spec: Spec) -> str:
    return templates().get_template("figure.html").render(spec=spec)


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
