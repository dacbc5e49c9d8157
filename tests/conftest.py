import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real posts, which cannot be part of the project."""
    if not (folder := os.environ.get("TOPICTIDE_DATA")):
        pytest.skip("TOPICTIDE_DATA does not name the folder of real data")
    return Path(folder)
