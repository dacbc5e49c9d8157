"""Run every benchmark, or those named, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

modules = sorted(Path(__file__).parent.glob("[a-z]*.py"))
names = sys.argv[1:] or [path.stem for path in modules if "    publish(" in path.read_text("utf-8")]
failed = [name for name in names if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode]
sys.exit(f"These did not finish: {', '.join(failed)}" if failed else 0)
