"""Pages as HTML. Templates escape everything, so tweets, labels and names stay text."""

import math
from datetime import datetime
from pathlib import Path
from typing import Any

from topictide.explorer.notices import for_a_browser
from topictide.explorer.page import Column, Panel
from topictide.explorer.visit import Visit
from topictide.figures.pages import templates
from topictide.figures.theme import specification

TABLE_ROWS = 200
"""A table shows this many rows. Its download has them all."""


def shown(value: object, visit: Visit, format: str = "") -> str:
    match value:
        case None:
            return "–"
        case bool():
            return "yes" if value else "no"
        case float() if math.isnan(value):
            return "–"
        case int() | float() if format:
            return f"{value:{format}}"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
        case datetime():
            return visit.when(value, exact=format == "exact")
        case list():
            return ", ".join(shown(item, visit) for item in value)
    return str(value)


def table_columns(panel: Panel) -> list[Column]:
    return [column if isinstance(column, Column) else Column(column) for column in panel.columns]


TEMPLATES = templates(Path(__file__).parent)
TEMPLATES.globals.update(
    shown=shown,
    for_a_browser=for_a_browser,
    table_columns=table_columns,
    specification=specification,
    TABLE_ROWS=TABLE_ROWS,
)


def html(template: str, **context: Any) -> str:
    return TEMPLATES.get_template(template).render(context)
