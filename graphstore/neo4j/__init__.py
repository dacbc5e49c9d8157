"""The graph store that lives on a Neo4j server."""

from graphstore.neo4j.store import Neo4jStore

__all__ = ["Neo4jStore"]
