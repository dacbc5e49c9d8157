"""The graph's schema, declared once. Both stores, their indexes and `copy` are driven by it."""

from graphstore.schema import corpus, topics
from graphstore.schema.tables import Table

# A node table stands before every edge table that names it.
TABLES: tuple[Table, ...] = (*corpus.TABLES, *topics.TABLES)
