"""Loaded by each Dask worker. The first to write tweets dies before it commits, as does the first to write topics."""

import os
import signal

from distributed import get_client

from graphstore.neo4j.writing import Writer


def dask_setup(worker):
    write = Writer.write

    def dying(self, parts):
        write(self, parts)
        try:
            # The scheduler accepts a name only once.
            get_client().publish_dataset(True, name="topics" if any(part.run for part in parts) else "tweets")
        except KeyError:
            return
        os.kill(os.getpid(), signal.SIGKILL)

    Writer.write = dying
