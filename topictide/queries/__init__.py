"""Reading what is stored. Each query returns data frames."""
