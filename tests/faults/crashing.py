"""A crash just after a given number of writes to an embedded workspace."""

import itertools

from graphstore.catalog import Catalog
from graphstore.embedded import EmbeddedStore

WRITES = {EmbeddedStore: ("write", "publish", "drop_run"), Catalog: ("put", "scrub")}


class Crash(BaseException):
    pass


def crash_after(patch, writes):
    count = itertools.count(1)

    def crashing(write):
        def crash(*arguments, **options):
            write(*arguments, **options)
            if next(count) == writes:
                raise Crash

        return crash

    for kind, names in WRITES.items():
        for name in names:
            patch.setattr(kind, name, crashing(getattr(kind, name)))
