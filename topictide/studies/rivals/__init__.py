"""Listing rivals and turns to denial, and laying out their evidence."""
