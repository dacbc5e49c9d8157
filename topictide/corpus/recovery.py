"""What every writer does first."""

from topictide.core.cache import clear_cache_if_erased
from topictide.core.stores import Stores
from topictide.core.workers import Workers
from topictide.corpus import journal
from topictide.corpus.erase import finish_erasing
from topictide.corpus.upgrade import upgrade


def recover(workspace: Stores) -> None:
    """Complete any job that an earlier writer left."""
    upgrade(workspace)
    clear_cache_if_erased(workspace)
    journal.resume(workspace)
    finish_erasing(workspace, Workers())
