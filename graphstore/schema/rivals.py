"""What sets topics against and inside each other."""

from graphstore.schema.tables import Table

TABLES: tuple[Table, ...] = ()
