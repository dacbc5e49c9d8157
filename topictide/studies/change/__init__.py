"""Change over time: breakpoints, and how an entity's context and sentiment shift."""
