"""Figures. One Vega-Lite specification serves the explorer, the report, notebooks and files."""

from topictide.figures.saving import check_ending, save
from topictide.figures.theme import PALETTE, WIDTH, Chart, themed
from topictide.figures.time_axis import Mark, TimeAxis

__all__ = ["PALETTE", "WIDTH", "Chart", "Mark", "TimeAxis", "check_ending", "save", "themed"]
