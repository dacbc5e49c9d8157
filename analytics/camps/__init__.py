"""Camps: groups of authors who keep apart from others who discuss the same subjects."""
