import shutil

import pytest

from topictide import Workspace


@pytest.fixture(scope="package")
def several_runs(demo_en, tmp_path_factory):
    """The demo with the runs `main`, `morning`, `night`, `coarse` and, last, `multi`. Tests must not change it."""
    with Workspace(
        shutil.copytree(demo_en.folder, tmp_path_factory.mktemp("runs") / "workspace")
    ) as workspace:
        slots = workspace.volume()["slot"]
        workspace.analyze("morning", until=slots[3], jobs=1)
        workspace.analyze("night", since=slots[-3], jobs=1)
        workspace.analyze("coarse", topics=2, jobs=1)
        workspace.analyze("multi", method="multislice", jobs=1)
        yield workspace
