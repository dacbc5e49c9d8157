"""The SQL tables that decide what is complete, on SQLite or Postgres."""

from graphstore.catalog.catalog import Catalog

__all__ = ["Catalog"]
