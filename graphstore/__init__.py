"""The declared schema, the two graph stores, and the catalog."""
