"""Communities that reach across slots, by bipartite multislice modularity."""
