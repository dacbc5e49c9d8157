"""One module for each view. All are found by scanning this package, so a new one needs no other edit.

A module lists its pages in `VIEWS`. It adds to other pages by defining any of these, each returning a list:

    overview_marks(visit)              of Mark, for the overview's time axis
    overview_panels(visit)             of Panel, below the river
    topic_panels(visit, topic)         of Panel or Link, given the topic's row
    lineage_panels(visit, lineage)     of Panel or Link, given the lineage's row
    slot_panels(visit, slot)           of Panel or Link
    word_panels(visit, word)           of Panel or Link
    report_panels(visit)               of Panel
"""

import functools
import importlib
import pkgutil
from types import ModuleType
from typing import Any

from topictide.explorer.page import View


@functools.cache
def _modules() -> list[ModuleType]:
    return [importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]


def all_views() -> list[View]:
    views = [view for module in _modules() for view in getattr(module, "VIEWS", ())]
    return sorted(views, key=lambda view: view.order)


def additions(hook: str, *arguments: object) -> list[Any]:
    """Collect what the modules add through one hook."""
    return [
        item for module in _modules() if hasattr(module, hook) for item in getattr(module, hook)(*arguments)
    ]
