"""What camps and claims add to the whole job on a large real stream."""

import tempfile
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

from benchmarks.harness import data, publish, table, timed
from topictide import Workspace
from topictide.topics import finishing


def main() -> None:
    seconds = []

    def clocked(step: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            done = timed(lambda: step(*arguments))
            seconds.append(done.cpu)
            return done.value

        return run

    steps = {name: clocked(getattr(finishing, name)) for name in ("find_camps", "held_topics")}
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        with patch.multiple(finishing, **steps):
            rest = timed(lambda: workspace.run(data() / "events" / "bitcoin-2018.csv.zst", jobs=1)).cpu - sum(
                seconds
            )
        costs = {
            "`run` without camps": rest,
            "Camps, in every analysis": sum(seconds),
            "Claims, on first use": timed(lambda: workspace.claims(limit=40)).cpu,
            "Claims, once stored": timed(lambda: workspace.claims(limit=40)).cpu,
        }
        camps, rivals = workspace.camps().camps.height, workspace.rivals(kind="rivals").height
    publish(
        "camps_cost",
        "The cost of camps and claims",
        f"bitcoin-2018, 1.1 million tweets with much spam, in one process. It has {camps} camps and {rivals} rivals.",
        table(
            [
                {"Step": name, "CPU seconds": own, "Beside the job": f"{own / rest:.0%}"}
                for name, own in costs.items()
            ]
        ),
    )


if __name__ == "__main__":
    main()
