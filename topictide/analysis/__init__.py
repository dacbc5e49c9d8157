"""From slot graphs to topics, transitions and lineages in the store."""
