"""Whether chains agree, and how many independent draws they are worth (Vehtari and others, 2021)."""

import numpy as np

from analytics.arrays import Floats


def diagnose(chains: Floats) -> tuple[float, float]:
    """Return the worst split R̂ and the least effective sample size of steps × chains × parameters.

    Both are computed on ranks, so they are the same on any scale of a parameter.
    """
    half = len(chains) // 2
    split = np.concatenate([chains[:half], chains[half : 2 * half]], axis=1)
    checks = [_diagnose(_ranks(split[..., place])) for place in range(split.shape[2])]
    return max(r_hat for r_hat, _ in checks), min(size for _, size in checks)


def _ranks(draws: Floats) -> Floats:
    _, place, ties = np.unique(draws, return_inverse=True, return_counts=True)
    return (ties.cumsum() - ties / 2)[place].reshape(draws.shape) / draws.size


def _diagnose(draws: Floats) -> tuple[float, float]:
    steps = len(draws)
    power = np.abs(np.fft.rfft(draws - draws.mean(axis=0), 2 * steps, axis=0)) ** 2
    covariance = np.fft.irfft(power.mean(axis=1))[:steps] / steps
    within = covariance[0] * steps / (steps - 1) + 1e-12
    overall = covariance[0] + draws.mean(axis=0).var(ddof=1) + 1e-12
    correlation = 1 - (within - covariance) / overall
    # Geyer's rule: sums of neighbouring lags are positive and falling until noise takes over.
    pairs = np.minimum.accumulate(correlation[: steps // 2 * 2].reshape(-1, 2).sum(axis=1))
    return float(np.sqrt(overall / within)), draws.size / max(2 * float(pairs[pairs > 0].sum()) - 1, 1.0)
