"""A small graph whose nodes are their own labels, placed so that none covers another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from topictide.figures.lettering import shortened, text_width
from topictide.figures.theme import ACCENT, FAINT, INK, PIXELS, Spec, own, shade, tint

PADDING, CLEARANCE, GRID = 6, 9, 5
LONGEST = 230
EMPTINESS = 5.0
"""The figure's area for each unit that labels cover, at least."""


@dataclass(frozen=True)
class Node:
    label: str
    colour: str = ACCENT
    size: float = 12
    strong: bool = False
    href: str | None = None
    caption: str = ""
    """A second line."""


def network_figure(
    nodes: Sequence[Node], edges: Sequence[tuple[int, int, float]], width: int, height: int = 360
) -> Spec:
    """Draw nodes, the main ones first, and edges whose strengths lie in (0, 1]."""
    room = min(LONGEST, width / 2)
    labels = [
        [shortened(line, node.size, room) for line in (node.label, node.caption) if line] for node in nodes
    ]
    halves = np.array(
        [
            (
                max((text_width(line, node.size) for line in label), default=0) / 2 + PADDING,
                len(label) * (node.size + 2) / 2 + 4,
            )
            for label, node in zip(labels, nodes, strict=True)
        ]
    )
    height = max(height, round(EMPTINESS * 4 * halves.prod(axis=1).sum() / width))
    centres = _spaced(_layout(len(nodes), edges), halves, np.array([width, height])).round(1).tolist()
    lines = [
        dict(
            zip(
                ("x", "y", "x2", "y2", "size"),
                (*centres[one], *centres[other], 0.7 + 2.8 * strength),
                strict=True,
            )
        )
        for one, other, strength in edges
    ]
    pills = [
        {
            "x": x - across,
            "x2": x + across,
            "y": y - down,
            "y2": y + down,
            "middle": x,
            "centre": y - (len(label) - 1) * (node.size + 2) / 2,
        }
        | {"text": label, "size": node.size, "href": node.href, "tip": node.label}
        | {
            "fill": shade(node.colour) if node.strong else tint(node.colour, 0.2),
            "ink": "white" if node.strong else INK,
        }
        for node, label, (x, y), (across, down) in zip(nodes, labels, centres, halves.tolist(), strict=True)
    ]
    corners = {
        "x": {"field": "x", **PIXELS},
        "y": {"field": "y", **PIXELS},
        "x2": {"field": "x2"},
        "y2": {"field": "y2"},
    }
    size, about = (
        {"size": {"field": "size", **PIXELS}},
        {"href": {"field": "href"}, "tooltip": {"field": "tip"}},
    )
    lettered = {
        "x": {"field": "middle", **PIXELS},
        "y": {"field": "centre", **PIXELS},
        "text": {"field": "text"},
    }
    return {
        "height": height,
        "padding": 0,
        "data": {"values": pills},
        "layer": [
            {
                "data": {"values": lines},
                "mark": {"type": "rule", "color": FAINT, "aria": False},
                "encoding": corners | size,
            },
            {
                "mark": {"type": "rect", "cornerRadius": 8, "aria": False},
                "encoding": corners | about | {"color": own("fill")},
            },
            {
                "mark": {"type": "text", "baseline": "middle"},
                "encoding": lettered | size | about | {"color": own("ink")},
            },
        ],
    }


def _layout(count: int, edges: Sequence[tuple[int, int, float]]) -> NDArray[np.float64]:
    """Return places in the unit square, with the graph's longest direction across."""
    import igraph

    graph = igraph.Graph(count, [edge[:2] for edge in edges])
    lengths = [1.4 - 0.6 * edge[2] for edge in edges]
    places = np.array(
        graph.layout_kamada_kawai(weights=lengths or None, seed=graph.layout_circle().coords).coords
    )
    places -= places.mean(axis=0)
    places = places @ np.linalg.svd(places)[2].T
    spread = np.ptp(places, axis=0)
    return np.where(spread > 1e-3, (places - places.min(axis=0)) / np.maximum(spread, 1e-3), 0.5)


def _spaced(
    wanted: NDArray[np.float64], halves: NDArray[np.float64], frame: NDArray[np.int64]
) -> NDArray[np.float64]:
    """Move each box in turn to the nearest point of a grid where it covers no earlier one."""
    xs, ys = (np.arange(0, length, GRID) for length in frame)
    centres = np.zeros_like(wanted)
    for node, half in enumerate(halves):
        goal = half + 2 + wanted[node] * (frame - 2 * half - 4)
        cost = (xs[:, None] - goal[0]) ** 2 + (ys - goal[1]) ** 2
        cost[(xs < half[0] + 1) | (xs > frame[0] - half[0] - 1)] = np.inf
        cost[:, (ys < half[1] + 1) | (ys > frame[1] - half[1] - 1)] = np.inf
        for centre, reach in zip(centres[:node], halves[:node] + half + CLEARANCE, strict=True):
            cost[np.ix_(abs(xs - centre[0]) < reach[0], abs(ys - centre[1]) < reach[1])] += 1e9
        across, down = np.unravel_index(cost.argmin(), cost.shape)
        centres[node] = xs[across], ys[down]
    return centres
