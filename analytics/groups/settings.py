"""The tuned numbers of grouping. They were chosen on the sets of the quality benchmark."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GroupSettings:
    seeds_per_root: float = 3
    """k-means cuts n texts into this many times √n groups, so that small stories get one."""
    most_seeds: int = 400
    thresholds: tuple[float, ...] = (0.3, 0.18, 0.12)
    """The least similarity of groups that merge, in each stage. The mixture is refitted after each."""
    prior: float = 0.2
    """The mean of the mixture's Dirichlet prior β over words."""
    prior_exponent: float = 0.4
    """β_w is proportional to the word's frequency to this power."""
    information_exponent: float = 0.7
    """A word's weight g_w is its information about the group, to this power."""
    least_per_root: float = 0.1
    """A group is kept if it weighs this many times √n: 1 text of 100, or 10 of 10,000."""

    def seeds(self, texts: int) -> int:
        return min(int(self.seeds_per_root * texts**0.5), self.most_seeds)
