"""The graph's schema, declared once. Both stores, their indexes and `copy` are driven by it."""

from graphstore.schema import (
    authors,
    camps,
    change,
    clusters,
    concepts,
    corpus,
    edits,
    rivals,
    spread,
    stories,
    topics,
)
from graphstore.schema.tables import Table

# A node table stands before every edge table that names it.
TABLES: tuple[Table, ...] = tuple(
    table
    for area in (corpus, authors, topics, stories, rivals, camps, concepts, clusters, change, spread, edits)
    for table in area.TABLES
)
