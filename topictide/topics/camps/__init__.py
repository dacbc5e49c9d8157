"""Finding the camps of a run, or of some tweets."""
