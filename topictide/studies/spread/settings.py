"""What a user can say about a fit."""

import math
from dataclasses import dataclass

from topictide.core.errors import TopictideError, check_choice
from topictide.core.options import Errors, Preset, RateUnit, When

UNITS = {
    "second": 1,
    "minute": 60,
    "hour": 3_600,
    "day": 86_400,
    "week": 604_800,
    "month": 2_629_800,
    "year": 31_557_600,
}
"""In seconds."""


@dataclass(frozen=True, kw_only=True)
class SpreadSettings:
    since: When = None
    until: When = None
    train_until: When = None
    """Fit what comes before this time, and forecast the rest."""
    window: str | float | None = None
    """The time over which counts are added up, such as "5m", or a plain number for a series without dates."""
    prevalence: bool | None = None
    """Whether a count is of those now infected, rather than newly infected. None lets the fit decide."""
    population: float | None = None
    initial: float | None = None
    """How many are infected one window before the first count."""
    background: bool = True
    errors: str | None = None
    """Either "counts" (negative binomial) or "gaussian". None is counts, unless some are negative."""
    stochastic: bool = False
    unit: str | None = None
    preset: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name, choices in {"errors": Errors, "unit": RateUnit, "preset": Preset}.items():
            if (value := getattr(self, name)) is not None:
                check_choice(name, value, choices)
        for name in ("population", "initial"):
            if (value := getattr(self, name)) is not None and not 0 < value < 1e15:
                raise TopictideError(f"--{name} cannot be {value:g}.\nGive a number of people above 0.")
        if self.seed < 0:
            raise TopictideError(f"--seed cannot be {self.seed}.\nGive a whole number from 0.")
        if (self.initial or 0) >= (self.population or math.inf):
            raise TopictideError("--initial leaves nobody to infect.\nMake it less than --population.")
