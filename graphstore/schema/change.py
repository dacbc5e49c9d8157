"""Breakpoints."""

from graphstore.schema.tables import Table

TABLES: tuple[Table, ...] = ()
