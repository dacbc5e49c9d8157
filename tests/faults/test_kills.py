import random

import pytest

from tests.faults.killing import JOBS, Trial, copy, starting_point
from tests.servers import ON_SERVERS


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    with starting_point(tmp_path_factory.mktemp("base")) as workspace:
        yield workspace


@pytest.mark.parametrize("store", ["embedded", "servers"])
@pytest.mark.parametrize("job", [pytest.param(job, marks=[ON_SERVERS] * (job is copy)) for job in JOBS])
def test_a_killed_job_run_again_equals_an_unbroken_one(request, base, tmp_path, job, store):
    servers = request.getfixturevalue("servers") if store == "servers" or job is copy else None
    trial = Trial(job, base, tmp_path / "trial", servers, store == "servers")
    trial.kill_at(random.Random(f"{job.__name__} {store}").uniform(0.3, 0.95))
