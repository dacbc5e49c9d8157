"""Importing a library that the main job does not need."""

import importlib
from types import ModuleType

from topictide.core.errors import TopictideError


def require(module: str, *, extra: str) -> ModuleType:
    """Import a module, or say which extra brings what is missing."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise TopictideError(
            f"This needs {error.name}, which is in the `{extra}` extra.\n"
            f'In the project\'s folder, run `uv sync --extra {extra}` or `pip install ".[{extra}]"`.'
        ) from error
