"""From files to slot graphs in the store."""
