"""Find topics in timestamped posts, who holds them, and how they are born, split, merge and fade."""

from typing import TYPE_CHECKING

from topictide.errors import StoreError, TopictideError

if TYPE_CHECKING:
    from topictide.workspace import Workspace

__all__ = ["StoreError", "TopictideError", "Workspace"]


def __getattr__(name: str) -> object:
    """Load the data libraries only when they are needed, so that `--help` is quick."""
    if name == "Workspace":
        from topictide.workspace import Workspace

        return Workspace
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
