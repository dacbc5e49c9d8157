"""Mathematics of change: where a sequence breaks, and what moves with what."""
