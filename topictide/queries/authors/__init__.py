"""Who posts, who refers to whom, and which accounts look automated."""
