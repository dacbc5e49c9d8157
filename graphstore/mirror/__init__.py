"""A local Neo4j that mirrors an embedded store: its jars, its process, its first load and its refreshes."""
