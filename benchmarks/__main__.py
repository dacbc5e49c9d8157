"""Run every benchmark, or those named, each in a process of its own."""

import os
import subprocess
import sys
import tempfile

from benchmarks.harness import SECTIONS
from benchmarks.workspaces import KEPT

names = sys.argv[1:] or [name for page in SECTIONS.values() for name in page]
with tempfile.TemporaryDirectory() as folder:
    os.environ.setdefault(KEPT, folder)
    failed = [
        name for name in names if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode
    ]
sys.exit(f"These did not finish: {', '.join(failed)}" if failed else 0)
