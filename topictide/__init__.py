"""Find topics in timestamped posts, who holds them, and how they are born, split, merge and fade."""

import lazy_loader

# The public names are in __init__.pyi. Each loads when it is first used, so that `--help` is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
