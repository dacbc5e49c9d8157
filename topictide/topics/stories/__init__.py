"""The stories of a run: finding them, and giving them ids, kinds and labels."""
