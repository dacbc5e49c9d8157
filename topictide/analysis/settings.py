"""What a run is told to do."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from typing import Any

import msgspec

from topictide.digests import digest
from topictide.errors import TopictideError
from topictide.methods import METHODS
from topictide.slots import Calendar

PRESETS = ("paper",)


@dataclass(frozen=True)
class RunSettings:
    method: str = "walk"
    preset: str | None = None
    """`paper` asks for the settings of the method's source, in place of ours."""
    seed: int = 0
    topics: int | None = None
    """How many topics to look for. By default the data decide."""
    alpha: float | None = None
    """The weight of the random walk: the larger, the fewer topics."""
    copies: bool = False
    """Whether retweets and repeated texts count in full when topics are found."""
    level: int = 0
    """−1 for finer topics than the default, and 1 or more for coarser ones."""
    stability: int = 0
    """How many other seeds to try, to say how often each topic comes back."""
    thesaurus: str | None = None
    """The thesaurus whose concepts are found in the text."""
    units: str | None = None
    """What topics are made of, given a thesaurus."""
    model: str | None = None
    """A sentence-transformers model, by name or folder, in place of FastText."""
    within: tuple[str, ...] = ()
    """Topics or lineages of another run, to whose tweets this one is confined."""
    since: datetime | None = None
    until: datetime | None = None
    """The first time that is left out."""
    lang: tuple[str, ...] = ()
    matching: tuple[str, ...] = ()
    """Words or phrases, of which a tweet must hold one."""
    exclude_authors: tuple[str, ...] = ()
    """Ids or handles."""

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise TopictideError(f"There is no method {self.method!r}.\nChoose one of {', '.join(METHODS)}.")
        if self.preset and self.preset not in PRESETS:
            raise TopictideError(f"There is no preset {self.preset!r}.\nThe only one is `paper`.")
        if self.topics is not None and self.topics < 1:
            raise TopictideError("--topics must be at least 1.")
        if self.alpha is not None and not 0 <= self.alpha < float("inf"):
            raise TopictideError("--alpha must be a number of at least 0.")
        if not 0 <= self.seed < 2**31:
            raise TopictideError(f"--seed must be from 0 to {2**31 - 1}.")
        if self.since and self.until and self.since >= self.until:
            raise TopictideError("--since must be earlier than --until.")

    @classmethod
    def parse(cls, given: dict[str, Any], calendar: Calendar) -> RunSettings:
        """Read settings as a user gives them: times may be text, and lists may be written with commas."""
        times = {name: calendar.time(given[name]) for name in ("since", "until") if name in given}
        lists = {name: _listed(value) for name, value in given.items() if getattr(cls, name, None) == ()}
        values: dict[str, Any] = {**given, **times, **lists}
        return cls(**values)

    @classmethod
    def restore(cls, recorded: dict[str, Any]) -> RunSettings:
        return msgspec.convert(recorded, cls)

    def record(self) -> dict[str, Any]:
        return msgspec.json.decode(msgspec.json.encode(self))

    @property
    def recipe(self) -> str:
        """A fingerprint of all that decides a slot's topics, other than its tweets."""
        return digest([self.record(), version("topictide")])


def _listed(value: str | Iterable[str]) -> tuple[str, ...]:
    text = value if isinstance(value, str) else ",".join(value)
    return tuple(sorted({item.strip() for item in text.split(",")} - {""}))
