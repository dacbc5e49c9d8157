"""Epidemics fitted to bursts."""

from graphstore.schema.tables import Table

TABLES: tuple[Table, ...] = ()
