"""Kill every writing job at random moments, on both stores. It takes too long for the test suite."""

import random
import tempfile
from pathlib import Path

from benchmarks.harness import publish
from tests.faults.killing import JOBS, TWEETS, Trial, starting_point
from tests.servers import own_pair

KILLS = 10
"""Of each job on each store."""


def main() -> None:
    rng, kills = random.Random(0), 0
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
                kills += sum(outcomes)
    publish(
        "crashes",
        "Crashes",
        f"{len(JOBS)} writing jobs are each killed {KILLS} times on each store, by SIGKILL at a random moment, on "
        f"up to {TWEETS} generated tweets. All {kills} workspaces open with a whole run. Once the job is run "
        "again, every export equals that of an unbroken job, and `check` finds nothing.",
    )


if __name__ == "__main__":
    main()
