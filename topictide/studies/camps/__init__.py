"""Describing camps."""
