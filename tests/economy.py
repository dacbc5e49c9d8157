"""Settings that spare the tests' processes work that checks nothing. It must load before polars and numpy."""

import gc
import os

# Idle threads sleep at once. By default they spin, on a core that another worker needs.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
# These two are the program's own settings.
os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:5000")
gc.set_threshold(200_000)
