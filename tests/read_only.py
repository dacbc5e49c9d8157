"""Folders that a command cannot write, even when the tests run as root."""

import os
import shutil
import stat
from contextlib import contextmanager

import pytest


@contextmanager
def without_write_access(folder):
    modes = {path: path.stat().st_mode for path in (folder, *folder.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


def unprivileged():
    """Return what to put before a command so that files' modes bind it."""
    if os.name != "posix" or (os.geteuid() == 0 and not shutil.which("setpriv")):
        pytest.skip("needs POSIX modes, and as root, setpriv")
    return (
        ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override") if os.geteuid() == 0 else ()
    )
