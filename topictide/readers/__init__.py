"""Turn files, folders and data frames into tweets, and account for every record.

`expand` lists the sources, `pieces` cuts one into work for any process, and each piece returns a `Batch`:

    source → blocks of text (blocks) → records (json_files, csv_files, frames)
           → `Raw` strings (platforms, or columns and layout) → `Batch` (times, ids, texts) → final ids (identity)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from topictide.readers.options import ReadOptions

if TYPE_CHECKING:
    from topictide.readers.batch import Batch
    from topictide.readers.folders import expand
    from topictide.readers.reading import batches, pieces
    from topictide.readers.sources import Source

__all__ = ["Batch", "ReadOptions", "Source", "batches", "expand", "pieces"]

_HOMES = {
    "Batch": "batch",
    "Source": "sources",
    "expand": "folders",
    "pieces": "reading",
    "batches": "reading",
}


def __getattr__(name: str) -> Any:
    # The command line imports ReadOptions for its help, which must not wait for polars.
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
