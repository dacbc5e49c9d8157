"""Kill every writing job at random moments, on both stores. It takes too long for the test suite."""

import random
import tempfile
from pathlib import Path

from benchmarks.harness import publish, table
from tests.faults.killing import JOBS, TWEETS, Trial, starting_point
from tests.servers import own_pair

KILLS = 10
"""Of each job on each store."""


def main() -> None:
    rng, rows = random.Random(0), []
    with (
        tempfile.TemporaryDirectory() as scratch,
        own_pair() as servers,
        starting_point(Path(scratch, "base")) as base,
    ):
        for store in ("embedded", "servers"):
            for job in JOBS:
                trial = Trial(job, base, Path(scratch, "trial"), servers, store == "servers")
                outcomes: list[bool] = []
                while sum(outcomes) < KILLS:
                    outcomes.append(trial.kill_at(rng.random()))
                rows.append({"Store": store, "Job": job.__name__, "Killed and recovered": sum(outcomes)})
    publish(
        "crashes",
        "Crashes",
        f"Each job runs on a generated workspace of up to {TWEETS} tweets and is killed with SIGKILL at a moment "
        "drawn evenly from its running time. The workspace must then open and show a whole run. The job is run "
        "again, every export must equal that of an unbroken job, and `check` must find nothing. The script stops "
        "at the first failure. A copy goes from the store named to the other one.",
        table(rows),
    )


if __name__ == "__main__":
    main()
