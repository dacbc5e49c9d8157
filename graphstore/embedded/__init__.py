"""The graph store that lives in one SQLite file."""

from graphstore.embedded.store import EmbeddedStore

__all__ = ["EmbeddedStore"]
