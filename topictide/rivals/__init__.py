"""Rivals and turns to denial: finding them after an analysis, listing them, and laying out their evidence."""
