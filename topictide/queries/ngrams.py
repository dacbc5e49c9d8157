"""Whether a workspace holds n-gram counts in place of tweets."""

from topictide.core.errors import TopictideError
from topictide.core.stores import Stores


def held(workspace: Stores) -> bool:
    """Tell whether the workspace is one of n-grams."""
    return bool(workspace.catalog.fact("ngrams"))


def refuse(workspace: Stores, action: str) -> None:
    if held(workspace):
        raise TopictideError(
            f"This workspace holds n-gram counts and no tweets, so it cannot {action}.\n"
            "Read it with `topictide entity` and `topictide breakpoints`, and give posts a workspace of their own."
        )
