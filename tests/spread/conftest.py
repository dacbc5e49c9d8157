from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from analytics.spread.sir import Epidemics
from topictide import Workspace

START = datetime(2024, 3, 4, tzinfo=UTC)
HOURS = 96
CHATTER = [
    f"{first}{second}o" for first in ("bal", "dor", "fin", "gar", "lum", "mev") for second in "bdgkmnprtz"
]


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    """Four days of invented chatter, with one epidemic, three kinds of spam and a morning habit."""
    rng, posts = np.random.default_rng(0), []

    def post(hour, opening, author=None, words=4):
        text = " ".join([opening, *rng.choice(CHATTER, words, replace=False)])
        posts.append(
            (START + timedelta(hours=hour + rng.random()), author or f"u{rng.integers(3_000)}", text)
        )

    epidemic = Epidemics(*np.array([[1.0], [0.4], [900], [1]])).curves(HOURS - 40, False)[0]
    for hour in range(HOURS):
        for _ in range(round(70 + 20 * np.sin(hour / 24 * 2 * np.pi))):
            post(hour, "")
        for _ in range(rng.poisson(epidemic[hour - 40]) if hour >= 40 else 0):
            post(
                hour,
                "#comet " + " ".join(rng.choice(["sky", "tail", "telescope", "orbit", "star"], 2)),
                words=1,
            )
        for _ in range(40 * (hour % 24 == 7)):
            post(hour, "breakfast")
    for _ in range(80):
        post(15, "casino jackpot", words=0)
        post(25, "pill", author="seller")
        post(80, "airdrop wallet bonus claim token reward", words=1)
    with Workspace(tmp_path_factory.mktemp("planted")) as workspace:
        workspace.ingest(
            pl.DataFrame(posts, ["time", "author", "text"], orient="row"), slot="1h", lang="en", jobs=1
        )
        yield workspace
