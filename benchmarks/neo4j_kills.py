"""Kill the local Neo4j, its importer or topictide at random moments of loading and refreshing."""

import argparse
import random
import subprocess
import sys
import tempfile
import time

from benchmarks.harness import publish
from graphstore.mirror.server import LocalServer
from tests.server.comparing import assert_mirrored
from topictide import Workspace
from topictide.core.config import MIRROR_FOLDER
from topictide.demo import story

TWEETS = 3_000
VICTIMS = ("topictide", "Java", "both")


def start(workspace: Workspace) -> subprocess.Popen:
    command = [sys.executable, "-m", "cli", "neo4j", "start", "-w", workspace.folder]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def is_refreshing(server: LocalServer, since: float) -> bool:
    """The mirror rewrites its inventory just before it changes anything."""
    return any(path.stat().st_mtime > since for path in server.home.glob("inventory-*"))


def interrupt(workspace: Workspace, stage: str, victim: str | None, seconds: float | None) -> float | None:
    """Kill a victim some seconds into a stage. Return how long the stage took if it ended first."""
    server, now = LocalServer(workspace.folder / MIRROR_FOLDER), time.time()
    command = start(workspace)
    while stage == "refresh" and command.poll() is None and not is_refreshing(server, now):
        time.sleep(0.01)
    began = time.monotonic()
    try:
        assert command.wait(seconds) == 0
        return time.monotonic() - began
    except subprocess.TimeoutExpired:
        if victim != "Java":
            command.kill()
        if victim != "topictide":
            server.kill()
        command.wait()
        return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loads", type=int, default=8)
    parser.add_argument("--refreshes", type=int, default=12)
    options, rng = parser.parse_args(), random.Random(0)
    tweets = story("en", tweets=TWEETS).tweets.drop("story").sample(fraction=1, shuffle=True, seed=0)
    stored = len(tweets) // 2
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        workspace.run(tweets[:stored], slot="2h", jobs=1)
        try:
            for stage, wanted in (("load", options.loads), ("refresh", options.refreshes)):
                done, usual = 0, None
                while done < wanted:
                    if stage == "load":
                        workspace.neo4j_stop(delete=True)
                    else:
                        workspace.ingest(tweets[: (stored := stored + 40)], jobs=1)
                        workspace.analyze(seed=stored, jobs=1)
                    victim = VICTIMS[done % len(VICTIMS)]
                    if took := interrupt(workspace, stage, victim, usual and rng.uniform(0, usual)):
                        usual = took
                        continue
                    workspace.neo4j_start()
                    assert_mirrored(workspace)
                    done += 1
                    print(f"Mended {done} of {wanted} kills in a {stage}.", file=sys.stderr)
        finally:
            workspace.neo4j_stop()
    publish(
        "neo4j_kills",
        "Killing the local Neo4j",
        f"topictide, Java or both get SIGKILL at a random moment of {options.loads} loads and {options.refreshes} "
        f"refreshes, on up to {stored:,} generated tweets. After the next `neo4j start`, the graph equals the "
        "embedded store's every time.",
    )


if __name__ == "__main__":
    main()
