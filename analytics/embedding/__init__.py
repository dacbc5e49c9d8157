"""Topics as clusters of text vectors."""
