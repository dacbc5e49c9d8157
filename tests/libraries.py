"""What `tests.processes` loads once for all its children. Nothing here may start polars' threads."""

import gc
from importlib import import_module

from numba.core.registry import cpu_target

NAMES = """alembic.command altair igraph jinja2 msgspec neo4j polars pyarrow pydantic.main pytest rich.progress
rich.table scipy.optimize scipy.sparse.csgraph scipy.sparse.linalg scipy.special sqlalchemy.dialects.postgresql
sqlalchemy.dialects.sqlite typer"""

for name in NAMES.split():
    import_module(name)
# numba would do this as it loads its first kernel.
cpu_target.target_context.refresh()
gc.freeze()
