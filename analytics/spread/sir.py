"""The SIR equations, S' = −βSI/N and I' = βSI/N − γI with N = S₀ + I₀, and their stochastic form."""

import math
from typing import NamedTuple

import numpy as np

from analytics.arrays import Flags, Floats
from analytics.compiling import kernel

STRIDE = 0.4
"""The most e-foldings in one Runge–Kutta step, which keeps a curve within about 0.2% of the truth."""
FASTEST = 12.0
"""An epidemic with more e-foldings than this in one step of the series is not solved."""
LEAP = 0.2
"""The (β + γ)·τ of one step of τ-leaping."""
MOST_LEAPS = 40
TAKE_OFF = 0.1
"""A stochastic run has died out if it infects less than this share of what the equations do."""


class Epidemics(NamedTuple):
    """Several epidemics, one at each index. They start one step before the first count."""

    beta: Floats
    gamma: Floats
    susceptible: Floats
    infected: Floats

    def curves(self, steps: int, prevalence: bool) -> Floats:
        """Return epidemics × steps: those infected at the end of each step, or else newly infected in it."""
        return _solve(*self, steps, prevalence)


@kernel(fastmath={"contract", "arcp"}, error_model="numpy")
def _solve(
    betas: Floats, gammas: Floats, susceptible: Floats, infected: Floats, steps: int, prevalence: bool
) -> Floats:
    curves = np.empty((len(betas), steps))
    for row in range(len(betas)):
        s, i = susceptible[row], infected[row]
        # The state changes at the net rate, however large β and γ are themselves.
        pace = math.hypot(betas[row] - gammas[row], betas[row] * math.sqrt(2 * i / (s + i)))
        if not (pace < FASTEST and s > 0):
            for step in range(steps):
                curves[row, step] = np.nan
            continue
        parts = int(pace / STRIDE) + 1
        b, g = betas[row] / (s + i) / parts, gammas[row] / parts
        for step in range(steps):
            new = 0.0
            # A spent epidemic stops, before its numbers become denormal and slow.
            for _ in range(parts if i > 1e-250 else 0):
                in1, out1 = b * s * i, g * i
                middle = i + (in1 - out1) / 2
                in2, out2 = b * (s - in1 / 2) * middle, g * middle
                middle = i + (in2 - out2) / 2
                in3, out3 = b * (s - in2 / 2) * middle, g * middle
                end = i + in3 - out3
                caught = (in1 + 2 * (in2 + in3) + b * (s - in3) * end) / 6
                i += caught - (out1 + 2 * (out2 + out3) + g * end) / 6
                s -= caught
                new += caught
            curves[row, step] = i if prevalence else new
    return curves


def stochastic_curves(
    epidemics: Epidemics, steps: int, prevalence: bool, rng: np.random.Generator
) -> tuple[Floats, Flags]:
    """Run each epidemic once in whole people, by binomial leaps. Also say which runs took off.

    An epidemic that starts with less than one person follows the equations until it has one.
    """
    parts = min(math.ceil(np.quantile(epidemics.beta + epidemics.gamma, 0.9) / LEAP), MOST_LEAPS)
    s, i = epidemics.susceptible, epidemics.infected
    b, g = epidemics.beta / (s + i) / parts, epidemics.gamma / parts
    whole = np.zeros(len(s), bool)
    curves = np.zeros((len(s), steps))
    for step in range(steps):
        for _ in range(parts):
            whole |= i >= 1
            s, i = np.where(whole, s.round(), s), np.where(whole, i.round(), i)
            # Rates at the middle of a leap remove most of the bias that its length causes.
            growth = np.exp((b * s - g) / 2)
            catching = np.clip(b * i * growth * (1 - b * i / 2), 0, 1)
            recovering = np.clip(g * growth, 0, 1)
            caught = np.where(whole, rng.binomial(s.astype(np.int64), catching), s * catching)
            recovered = np.where(whole, rng.binomial(i.astype(np.int64), recovering), i * recovering)
            s, i = s - caught, i + caught - recovered
            curves[:, step] = i if prevalence else curves[:, step] + caught
    expected = epidemics.curves(steps, False).sum(axis=1)
    return curves, epidemics.susceptible - s >= TAKE_OFF * expected
