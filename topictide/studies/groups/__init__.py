"""Comparing the groups that a column of the tweets defines."""
