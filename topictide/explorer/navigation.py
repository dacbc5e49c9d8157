"""Which views a page offers, under the four questions."""

from dataclasses import dataclass
from typing import get_args

from topictide.explorer.page import Question, View
from topictide.explorer.views import all_views
from topictide.explorer.visit import Visit


@dataclass(frozen=True)
class Tab:
    text: str
    href: str | None
    current: bool


def can_show(visit: Visit, view: View) -> bool:
    if view.needs == "nothing" or visit.runs:
        return True
    return view.needs == "slots" and bool(visit.workspace.slot_sizes())


def navigation(visit: Visit, shown: View) -> tuple[list[Tab], list[Tab]]:
    """Return a tab for each question that has views to offer, and those views of the current question."""
    offered = [
        view
        for view in all_views()
        if view.nav and can_show(visit, view) and (not view.offered or view.offered(visit))
    ]
    by_question = {name: [view for view in offered if view.question == name] for name in get_args(Question)}
    questions = [
        Tab(name, visit.url(views[0].path), name == shown.question)
        for name, views in by_question.items()
        if views
    ]
    views = [Tab(view.nav or "", visit.url(view.path), view is shown) for view in by_question[shown.question]]
    return questions, views if len(views) > 1 else []
