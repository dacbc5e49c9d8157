"""Concepts, and the models that runs keep."""

from graphstore.schema.tables import Table

TABLES: tuple[Table, ...] = ()
