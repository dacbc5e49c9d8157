"""Claims: widely relayed tweets, and how they were challenged."""
