"""The search for multislice communities beside leidenalg, as the number of slots grows."""

import sys
from dataclasses import replace

import igraph
import leidenalg
import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analytics.multislice.find import MultisliceSettings
from analytics.multislice.network import Network, Slice
from analytics.multislice.search import find_communities
from benchmarks.harness import program, publish, span, timed
from topictide.demo import Plan, planted

PLAN = Plan(tweets=25, noise=0.4)
SLOTS = (8, 16)
"""leidenalg needs three layers over all nodes for each slot, so its memory grows with their square."""
MOST_SLOTS = 512
SETTINGS = MultisliceSettings()
COUPLING = 1.0
"""About one edge, as in the product's default. Here an edge is a plain count."""


def leiden(slices: list[Slice], coupling: float) -> tuple[NDArray, float]:
    """Return leidenalg's communities and its own value of their modularity. Edges must be counts.

    Each slice takes three layers, since 2·K·D = (K + D)² − K² − D².
    """
    starts = np.cumsum([0, *(len(each.names) for each in slices)])
    nodes, across = int(starts[-1]), []
    last: dict[int, int] = {}
    for node, name in enumerate(np.concatenate([each.names for each in slices]).tolist()):
        if name in last:
            across.append((last[name], node))
        last[name] = node

    def layer(edges: list, weights: list | None, sizes: list, scale: float) -> leidenalg.CPMVertexPartition:
        graph = igraph.Graph(nodes, edges)
        return leidenalg.CPMVertexPartition(
            graph, weights=weights, node_sizes=sizes, resolution_parameter=scale
        )

    layers, signs = [layer(across, [coupling] * len(across), [0] * nodes, 0)], [1]
    for each, start in zip(slices, starts[:-1], strict=True):
        cells, (authors, words) = each.edges.tocoo(), each.edges.shape
        k, d = np.zeros((2, nodes), int)
        k[start : start + authors] = each.edges.sum(axis=1)
        d[start + authors : start + authors + words] = each.edges.sum(axis=0)
        edges = list(zip((cells.row + start).tolist(), (cells.col + start + authors).tolist(), strict=True))
        scale = each.resolution / cells.sum()
        layers += [layer(edges, cells.data.tolist(), (k + d).tolist(), scale)]
        layers += [layer([], None, side.tolist(), scale) for side in (k, d)]
        signs += [1, -1, -1]
    optimiser = leidenalg.Optimiser()
    optimiser.set_rng_seed(1)
    optimiser.optimise_partition_multiplex(layers, signs)
    quality = sum(sign * each.quality() for sign, each in zip(signs, layers, strict=True)) / 2
    return np.array(layers[0].membership), quality


def planted_slices(count: int) -> list[Slice]:
    corpus = planted(replace(PLAN, slots=count), seed=0)
    uses = (
        corpus.tweets.select(
            "author", slot=pl.col("time").dt.truncate(corpus.slot), word=pl.col("text").str.split(" ")
        )
        .explode("word")
        .with_columns(pl.col("author", "word").rank("dense").cast(pl.Int64))
    )
    slices = []
    for own in uses.sort("slot").partition_by("slot"):
        (authors, rows), (words, columns) = (
            np.unique(own[name], return_inverse=True) for name in ("author", "word")
        )
        edges = csr_array((np.ones(len(own), int), (rows, columns)))
        slices.append(Slice(edges, np.concatenate([-authors, words]), SETTINGS.resolution))
    return slices


def ours(slices: list[Slice]) -> NDArray:
    return find_communities(Network.of(slices, COUPLING), np.random.default_rng(0))


def search(tool: str, count: int) -> None:
    """Print the seconds and the modularity of one search, in a process whose memory is watched."""
    slices = planted_slices(count)
    ours(slices[:2])
    found = timed(lambda: ours(slices) if tool == "topictide" else leiden(slices, COUPLING)[0])
    network = Network.of(slices, COUPLING)
    print(found.cpu, network.modularity(found.value) / (network.links.sum() / 2))


def measure(tool: str, count: int) -> tuple[float, float, float]:
    """Return CPU seconds, modularity and peak MiB."""
    ran = program(tool, count, module="benchmarks.multislice")
    seconds, modularity = map(float, ran.output.split())
    return seconds, modularity, ran.mib


def main() -> None:
    mine, theirs = (
        np.array([measure(tool, count) for count in SLOTS]) for tool in ("topictide", "leidenalg")
    )
    seconds, _, mib = measure("topictide", MOST_SLOTS)
    publish(
        "multislice",
        "Multislice search",
        f"On planted networks of {span(SLOTS, 'd')} slots, leidenalg takes {span(theirs[:, 0] / mine[:, 0], '.0f')} "
        f"times the CPU time, for a modularity of {span(theirs[:, 1], '.3f')} against our {span(mine[:, 1], '.3f')}. "
        f"Our search takes {seconds:.1f} s and {mib:.0f} MiB for {MOST_SLOTS} slots.",
    )


if __name__ == "__main__":
    search(sys.argv[1], int(sys.argv[2])) if sys.argv[1:] else main()
