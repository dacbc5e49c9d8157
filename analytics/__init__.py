"""Mathematics on arrays and sparse matrices. No files, no database, no printing."""
